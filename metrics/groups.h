/* A tally's keys, gathered into rows of one kind. A group is known by the number of its label. */
#pragma once

#include "profile/profile.h"

typedef struct {
    TdTally *tally;
    uint32_t n_labels;   /* groups are below this */
    uint32_t *group_of;  /* by key; TD_NONE for the root */
    uint32_t *first_key; /* by group; TD_NONE if it has none */
    uint32_t *next_key;  /* by key */
    bool *nested;        /* by key: it lies below another of its group */
} TdGroups;

/* The group that a label belongs to among rows of one kind. */
uint32_t td_group_of_label(TdLabels *labels, uint32_t number, TdDimension by);

/* Borrows `tally`, and may add to `labels`. */
TdGroups *td_groups_new(TdTally *tally, TdLabels *labels, TdDimension by);
void td_groups_free(TdGroups *groups);

/* Appends the group's keys to an array of uint32_t. Those below another of them are left out, so
 * that recursion counts once. */
void td_groups_append_keys(const TdGroups *groups, uint32_t group, GArray *keys);

/* The same, as a new array. */
GArray *td_groups_keys(const TdGroups *groups, uint32_t group);
