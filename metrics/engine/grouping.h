/* Which of a core's recorded events were counted together, and for what share of the time.
 *
 * Multiplexed groups and merged runs each cover a part of the time, so a count is divided by its
 * group's share before a formula combines it with another group's. The share comes from the group's
 * cycles or, failing that, from an event that it has in common with a group whose share is known.
 * Such groups are "tied". A "step" is a position in the program that computes all this. */
#pragma once

#include "metrics/engine/encoding.h"

/* Events that were counted over the same time, with the same privilege levels. */
typedef struct {
    unsigned scope; /* see td_event_scope() */
    uint32_t run;
    uint32_t leader;     /* of the perf group, or TD_NONE for events that stand alone */
    uint32_t *counts;    /* for each of the model's events: the step that gives it, or TD_NONE */
    uint32_t time_share; /* its step; TD_NONE if the group has all of the time */
    uint32_t chain;      /* equal for groups that are tied */
    uint32_t family;     /* equal for groups that one formula may combine, tied or not */
    unsigned demand;     /* programmable counters that it takes */
    uint32_t fixed;      /* a bit for each fixed counter that it takes */
    unsigned rank;       /* how many of level 1's events it has */
} TdEventGroup;

typedef struct {
    const TdModel *model;
    TdProgram *program;
    GArray *groups; /* of TdEventGroup */
    bool counting;
    unsigned counters; /* 0 if unknown */
    bool *is_cycles;   /* for each recorded event */
} TdGrouping;

/* Takes the events for which `included` holds, and appends steps to `program`, whose inputs are the
 * counts of all `events`. */
TdGrouping *td_grouping_new(const TdModel *model, TdSmt smt, const TdEvent *events,
                            const bool *included, size_t n_events, TdProgram *program);
void td_grouping_free(TdGrouping *grouping);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdGrouping, td_grouping_free)

static inline TdEventGroup *td_grouping_at(const TdGrouping *grouping, size_t index) {
    return &g_array_index(grouping->groups, TdEventGroup, index);
}

/* Whether each of the model's events was recorded in `scope`. The caller frees it. */
bool *td_grouping_available(const TdGrouping *grouping, unsigned scope);

/* Whether the groups of one run take more counters than there are, so that they took turns. */
bool td_grouping_take_turns(const TdGrouping *grouping);

/* Whether no two groups of one run that count the same cycles fit on the counters together. */
bool td_grouping_never_overlap(const TdGrouping *grouping);

/* Flags the leader of each group that does not fit beside the one before it in its run. The first
 * comes after the last. */
void td_grouping_find_displacers(const TdGrouping *grouping, bool *displaces);
