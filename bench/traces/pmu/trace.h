/* A trace in memory, which can be played in laps and searched by any weighted count of its slots.
 */
#pragma once

#include "bench/traces/format.h"

#include <glib.h>

typedef enum {
    RETIRING,
    FETCH_BANDWIDTH,
    CORE_BOUND,
    FETCH_LATENCY,
    BAD_SPECULATION,
    MEMORY_BOUND,
    N_KINDS,
} SlotKind;

/* A number of slots of each kind, or what an event counts for one of each. */
typedef struct {
    double of[N_KINDS];
} Slots;

typedef struct {
    const Span *spans;
    size_t n_spans;
    Slots *checkpoints; /* before every few spans */
    Slots lap;
} Thread;

typedef struct {
    GPtrArray *files;
    const Context *contexts;
    size_t n_contexts;
    Thread threads[MOST_THREADS];
    size_t n_threads;
} Trace;

/* An instant in a thread. */
typedef struct {
    size_t span;
    Slots before; /* since the first lap began, up to that span */
    Slots now;    /* and up to the instant */
} Cursor;

/* The weights that count time. */
extern const Slots ALL_SLOTS;

static inline double weigh(const Slots *weights, const Slots *slots) {
    double sum = 0;
    for (SlotKind kind = 0; kind < N_KINDS; kind++)
        sum += weights->of[kind] * slots->of[kind];
    return sum;
}

static inline void add_slots(Slots *to, double factor, const Slots *slots) {
    for (SlotKind kind = 0; kind < N_KINDS; kind++)
        to->of[kind] += factor * slots->of[kind];
}

Trace *trace_open(const char *folder);
void trace_close(Trace *trace);

/* Adds one lap's slots for each function: its own, and those with its callees. */
void trace_truth(const Trace *trace, Slots *own, Slots *inclusive);

/* Where the weighted count reaches `target`. The second is for a short way on from the cursor. */
Cursor thread_seek(const Thread *thread, const Slots *weights, double target);
void thread_advance(const Thread *thread, const Slots *weights, double target, Cursor *cursor);
