#include "profile/store/order.h"

#include <string.h>

static int compare_numbers(const uint64_t *a, const uint64_t *b, size_t n) {
    for (size_t i = 0; i < n; i++)
        if (a[i] != b[i])
            return TD_COMPARE(a[i], b[i]);
    return 0;
}

static int compare_sources(const void *left, const void *right, void *data) {
    const TdSource *a = *(TdSource *const *)left, *b = *(TdSource *const *)right;
    size_t n_events = ((const TdProfile *)data)->n_events;
    int order = 0;
    if ((order = strverscmp(a->name, b->name)) || (order = TD_COMPARE(a->run, b->run)) ||
        (order = TD_COMPARE(a->samples, b->samples)) ||
        (order = TD_COMPARE(a->duration, b->duration)) ||
        (order = compare_numbers(a->totals, b->totals, n_events)))
        return order;
    return a->identity != b->identity ? TD_COMPARE(a->identity, b->identity)
                                      : compare_numbers(a->sound, b->sound, n_events);
}

GPtrArray *td_sorted_sources(const TdProfile *profile) {
    GPtrArray *sources = g_ptr_array_sized_new(profile->sources->len);
    for (size_t i = 0; i < profile->sources->len; i++)
        g_ptr_array_add(sources, &g_array_index(profile->sources, TdSource, i));
    g_ptr_array_sort_with_data(sources, compare_sources, (void *)profile);
    return sources;
}

static int compare_labels(const void *a, const void *b, void *labels) {
    return td_label_compare(td_labels_get(labels, *(const uint32_t *)a),
                            td_labels_get(labels, *(const uint32_t *)b));
}

GArray *td_sorted_labels(const TdTally *tally, const TdLabels *labels) {
    g_autofree bool *seen = g_new0(bool, td_labels_count(labels) + 1);
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t key = 1; key < td_tally_n_keys(tally); key++) {
        uint32_t label = td_tally_label(tally, key);
        if (!seen[label])
            g_array_append_val(numbers, label);
        seen[label] = true;
    }
    g_array_sort_with_data(numbers, compare_labels, (void *)labels);
    return numbers;
}

typedef struct {
    uint32_t first_child, next; /* TD_TALLY_ROOT for none */
} Links;

/* A bucket sort: from the highest rank down, each key goes to the front of its siblings. */
static Links *link_siblings(const TdTally *tally, const uint32_t *label_ranks) {
    uint32_t n_keys = td_tally_n_keys(tally), n_ranks = 0;
    for (uint32_t key = 1; key < n_keys; key++)
        n_ranks = MAX(n_ranks, label_ranks[td_tally_label(tally, key)] + 1);
    Links *links = g_new0(Links, n_keys);
    g_autofree uint32_t *buckets = g_new0(uint32_t, n_ranks + 1);
    for (uint32_t key = 1; key < n_keys; key++) {
        uint32_t *bucket = &buckets[label_ranks[td_tally_label(tally, key)]];
        links[key].next = *bucket;
        *bucket = key;
    }
    while (n_ranks-- > 0)
        for (uint32_t key; (key = buckets[n_ranks]) != TD_TALLY_ROOT;) {
            Links *parent = &links[td_tally_parent(tally, key)];
            buckets[n_ranks] = links[key].next;
            links[key].next = parent->first_child;
            parent->first_child = key;
        }
    return links;
}

uint32_t *td_sorted_keys(const TdTally *tally, const uint32_t *label_ranks) {
    g_autofree Links *links = link_siblings(tally, label_ranks);
    uint32_t *order = g_new0(uint32_t, td_tally_n_keys(tally));
    for (uint32_t key = TD_TALLY_ROOT, n_listed = 1; key != TD_NONE;) {
        uint32_t child = links[key].first_child;
        links[key].first_child = links[child].next;
        if (child != TD_TALLY_ROOT)
            key = order[n_listed++] = child;
        else
            key = td_tally_parent(tally, key);
    }
    return order;
}
