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
    return compare_numbers(a->sound, b->sound, n_events);
}

GPtrArray *td_sorted_sources(const TdProfile *profile) {
    GPtrArray *sources = g_ptr_array_sized_new(profile->sources->len);
    for (size_t i = 0; i < profile->sources->len; i++)
        g_ptr_array_add(sources, &g_array_index(profile->sources, TdSource, i));
    g_ptr_array_sort_with_data(sources, compare_sources, (void *)profile);
    return sources;
}

static void mark(bool *used, uint32_t label) {
    if (label != TD_NONE)
        used[label] = true;
}

static void mark_tally(bool *used, const TdTally *tally) {
    for (uint32_t key = 0; tally && key < td_tally_n_keys(tally); key++)
        mark(used, td_tally_label(tally, key));
}

static int compare_labels(const void *a, const void *b, void *labels) {
    return td_label_compare(td_labels_get(labels, *(const uint32_t *)a),
                            td_labels_get(labels, *(const uint32_t *)b));
}

GArray *td_sorted_labels(const TdProfile *profile) {
    uint32_t n_labels = td_labels_count(profile->labels);
    g_autofree bool *used = g_new0(bool, n_labels + 1);
    for (int by = 0; by < TD_N_BY; by++)
        mark_tally(used, profile->rows[by]);
    mark_tally(used, profile->stacks);
    for (size_t i = 0; profile->timeline && i < profile->timeline->lanes->len; i++)
        mark(used, g_array_index(profile->timeline->lanes, TdLane, i).label);
    for (size_t i = 0; i < profile->unnamed->len; i++)
        mark(used, g_array_index(profile->unnamed, TdUnnamedBinary, i).label);
    for (size_t i = 0; i < profile->thread_times->len; i++)
        mark(used, g_array_index(profile->thread_times, TdThreadTimes, i).label);

    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t label = 0; label < n_labels; label++)
        if (used[label])
            g_array_append_val(numbers, label);
    g_array_sort_with_data(numbers, compare_labels, profile->labels);
    return numbers;
}

typedef struct {
    uint32_t parent, label, key;
} Child;

static int compare_children(const void *left, const void *right) {
    const Child *a = left, *b = right;
    return TD_COMPARE(td_pair_key(a->parent, a->label), td_pair_key(b->parent, b->label));
}

/* A key of the original whose children are being copied. */
typedef struct {
    uint32_t key, copy;
} Visit;

static void copy_keys(TdTally *sorted, const TdTally *tally, const uint32_t *label_map) {
    uint32_t n_children = td_tally_n_keys(tally) - 1;
    g_autofree Child *children = g_new(Child, n_children + 1);
    for (uint32_t key = 1; key <= n_children; key++)
        children[key - 1] =
            (Child){td_tally_parent(tally, key), label_map[td_tally_label(tally, key)], key};
    qsort(children, n_children, sizeof *children, compare_children);
    children[n_children].parent = TD_NONE;

    g_autofree uint32_t *next_child = g_new0(uint32_t, n_children + 1);
    for (uint32_t i = n_children; i-- > 0;)
        next_child[children[i].parent] = i;

    g_autofree Visit *path = g_new(Visit, n_children + 1);
    size_t depth = 0;
    for (path[depth++] = (Visit){TD_TALLY_ROOT, TD_TALLY_ROOT}; depth > 0;) {
        Visit visit = path[depth - 1];
        const Child *child = &children[next_child[visit.key]++];
        if (child->parent == visit.key)
            path[depth++] = (Visit){child->key, td_tally_key(sorted, visit.copy, child->label)};
        else
            depth--;
    }
}

TdTally *td_sorted_tally(const TdProfile *profile, const TdTally *tally,
                         const uint32_t *label_map) {
    TdTally *sorted = td_tally_new(profile->series, profile->n_series);
    copy_keys(sorted, tally, label_map);
    g_autofree uint32_t *same_series = g_new(uint32_t, profile->n_series);
    for (uint32_t i = 0; i < profile->n_series; i++)
        same_series[i] = i;
    td_tally_merge(sorted, tally, label_map, same_series);
    return sorted;
}
