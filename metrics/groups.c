#include "metrics/groups.h"

#include <string.h>

static uint32_t *nones_new(size_t count) {
    return memset(g_new(uint32_t, count + 1), 0xff, count * sizeof(uint32_t));
}

uint32_t td_group_of_label(TdLabels *labels, uint32_t number, TdDimension by) {
    const TdLabel *label = td_labels_get(labels, number);
    TdLabel group = td_label_as(by, label);
    /* A line of a header or a template is one row, whichever functions it went into. */
    if (by == TD_BY_LINE && group.file)
        group.symbol = group.unit = NULL;
    /* Labels intern their strings. */
    return memcmp(&group, label, sizeof group) == 0 ? number : td_labels_intern(labels, &group);
}

/* One walk, depth first, which counts the keys of each group on the way down. */
static bool *find_nested(const TdGroups *groups, uint32_t n_keys) {
    bool *nested = g_new0(bool, n_keys);
    g_autofree uint32_t *first_child = g_new0(uint32_t, n_keys);
    g_autofree uint32_t *next_sibling = g_new0(uint32_t, n_keys);
    g_autofree uint32_t *above = g_new0(uint32_t, groups->n_labels + 1);
    for (uint32_t key = n_keys - 1; key > 0; key--) {
        uint32_t parent = td_tally_parent(groups->tally, key);
        next_sibling[key] = first_child[parent];
        first_child[parent] = key;
    }
    for (uint32_t key = TD_TALLY_ROOT; key != TD_TALLY_ROOT || first_child[key];) {
        uint32_t child = first_child[key];
        if (child) {
            first_child[key] = next_sibling[child];
            nested[child] = above[groups->group_of[child]]++ > 0;
            key = child;
        } else {
            above[groups->group_of[key]]--;
            key = td_tally_parent(groups->tally, key);
        }
    }
    return nested;
}

TdGroups *td_groups_new(TdTally *tally, TdLabels *labels, TdDimension by) {
    uint32_t n_keys = td_tally_n_keys(tally);
    TdGroups *groups = g_new(TdGroups, 1);
    groups->tally = tally;
    groups->group_of = nones_new(n_keys);
    g_autofree uint32_t *group_of_label = nones_new(td_labels_count(labels));
    for (uint32_t key = 1; key < n_keys; key++) {
        uint32_t label = td_tally_label(tally, key);
        if (group_of_label[label] == TD_NONE)
            group_of_label[label] = td_group_of_label(labels, label, by);
        groups->group_of[key] = group_of_label[label];
    }

    groups->n_labels = td_labels_count(labels);
    groups->first_key = nones_new(groups->n_labels);
    groups->next_key = nones_new(n_keys);
    for (uint32_t key = n_keys - 1; key > 0; key--) {
        groups->next_key[key] = groups->first_key[groups->group_of[key]];
        groups->first_key[groups->group_of[key]] = key;
    }
    groups->nested = find_nested(groups, n_keys);
    return groups;
}

void td_groups_free(TdGroups *groups) {
    g_free(groups->group_of);
    g_free(groups->first_key);
    g_free(groups->next_key);
    g_free(groups->nested);
    g_free(groups);
}

void td_groups_append_keys(const TdGroups *groups, uint32_t group, GArray *keys) {
    uint32_t key = group < groups->n_labels ? groups->first_key[group] : TD_NONE;
    for (; key != TD_NONE; key = groups->next_key[key])
        if (!groups->nested[key])
            g_array_append_val(keys, key);
}

GArray *td_groups_keys(const TdGroups *groups, uint32_t group) {
    GArray *keys = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    td_groups_append_keys(groups, group, keys);
    return keys;
}
