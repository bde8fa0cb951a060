#include "metrics/groups.h"

#include <string.h>

static uint32_t *nones_new(size_t count) {
    return memset(g_new(uint32_t, count + 1), 0xff, count * sizeof(uint32_t));
}

static uint32_t group_label(TdLabels *labels, uint32_t number, TdDimension by) {
    const TdLabel *label = td_labels_get(labels, number);
    TdLabel group = td_label_as(by, label);
    /* A line of a header or a template is one row, whichever functions it went into. */
    if (by == TD_BY_LINE && group.file)
        group.symbol = group.unit = NULL;
    bool same = group.symbol == label->symbol && group.file == label->file &&
                group.number == label->number && group.unit == label->unit;
    return same ? number : td_labels_intern(labels, &group);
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
            group_of_label[label] = group_label(labels, label, by);
        groups->group_of[key] = group_of_label[label];
    }

    groups->n_labels = td_labels_count(labels);
    groups->first_key = nones_new(groups->n_labels);
    groups->next_key = nones_new(n_keys);
    for (uint32_t key = n_keys - 1; key > 0; key--) {
        groups->next_key[key] = groups->first_key[groups->group_of[key]];
        groups->first_key[groups->group_of[key]] = key;
    }
    return groups;
}

void td_groups_free(TdGroups *groups) {
    g_free(groups->group_of);
    g_free(groups->first_key);
    g_free(groups->next_key);
    g_free(groups);
}

static bool is_outermost(const TdGroups *groups, uint32_t key) {
    uint32_t group = groups->group_of[key];
    do
        key = td_tally_parent(groups->tally, key);
    while (key != TD_TALLY_ROOT && groups->group_of[key] != group);
    return key == TD_TALLY_ROOT;
}

void td_groups_append_keys(const TdGroups *groups, uint32_t group, GArray *keys) {
    uint32_t key = group < groups->n_labels ? groups->first_key[group] : TD_NONE;
    for (; key != TD_NONE; key = groups->next_key[key])
        if (is_outermost(groups, key))
            g_array_append_val(keys, key);
}

GArray *td_groups_keys(const TdGroups *groups, uint32_t group) {
    GArray *keys = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    td_groups_append_keys(groups, group, keys);
    return keys;
}
