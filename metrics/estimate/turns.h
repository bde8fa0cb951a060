/* What each kind of window holds when a group of keys take turns in a regular way. */
#pragma once

#include "metrics/estimate/evidence.h"

/* The kinds that a model describes: within, entering and leaving. */
enum {
    TD_N_MODELLED = TD_LEAVING + 1
};

typedef struct {
    size_t n;      /* members */
    double *moves; /* windows by the member they began in, then the one they ended in */
    /* What a model gives: by member and kind of window, each member's part of such windows. The
     * parts are all zero where the model has no such windows. */
    double *parts;
    double error; /* the standard deviation of a member's part of an edge window */
    double lap;   /* how many windows a loop seems to last; infinite if there is none */
} TdTurns;

static inline double *td_turn_parts(const TdTurns *turns, size_t member, TdKind kind) {
    return turns->parts + (member * TD_N_MODELLED + kind) * turns->n;
}

/* A loop in which each member runs once, for a fixed time. False if the moves show none. */
bool td_model_loop(TdTurns *turns);

/* Runs of one window in no fixed order: every window holds its two ends and nothing else, with
 * `late` of it in the second. False if the moves show otherwise. */
bool td_model_relay(TdTurns *turns, double late);
