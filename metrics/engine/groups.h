/* Which of a core's recorded events were counted together, and how to bring counts from different
 * groups to one footing before they meet in a formula. */
#pragma once

#include "metrics/engine/encoding.h"

/* Events that were counted over the same time, with the same privilege levels. */
typedef struct {
    unsigned scope;
    uint32_t run;
    uint32_t leader;  /* of the perf group, or TD_NONE for events that stand alone */
    uint32_t *counts; /* for each of the model's events: the step that gives it, or TD_NONE */
    uint32_t part;    /* the step for its share of the time; TD_NONE if that is all of it */
    uint32_t chain;   /* equal for groups that shared events tie together */
    uint32_t family;  /* equal for groups that may meet at all */
    unsigned demand;  /* programmable counters that it takes */
    uint32_t fixed;   /* a bit for each fixed counter that it takes */
    unsigned rank;    /* how many of level 1's events it has */
} TdGroup;

typedef struct {
    const TdModel *model;
    TdProgram *program;
    GArray *groups; /* of TdGroup */
    bool counting;
    unsigned counters; /* 0 if unknown */
    bool *is_cycles;   /* for each recorded event */
} TdGroups;

/* Takes the events for which `included` holds, and appends steps to `program`, whose inputs are the
 * counts of all `events`. */
TdGroups *td_groups_new(const TdModel *model, TdSmt smt, const TdEvent *events,
                        const bool *included, size_t n_events, TdProgram *program);
void td_groups_free(TdGroups *groups);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdGroups, td_groups_free)

static inline TdGroup *td_groups_at(const TdGroups *groups, size_t index) {
    return &g_array_index(groups->groups, TdGroup, index);
}

/* Whether each of the model's events was recorded in `scope`. The caller frees it. */
bool *td_groups_available(const TdGroups *groups, unsigned scope);

/* Whether the groups of one run take more counters than there are, so that they took turns. */
bool td_groups_take_turns(const TdGroups *groups);
