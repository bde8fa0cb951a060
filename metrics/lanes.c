/* The breakdown over time, for the program and for each thread. */
#include "metrics/core.h"

#include <math.h>
#include <stdlib.h>

/* Slices are joined until they hold about this many samples, since fewer give only noise. */
enum {
    SAMPLES_PER_SLICE = 40
};

typedef struct {
    const TdLane *lane;
    const TdLabel *label;
    uint64_t weight;
} Thread;

struct TdLanes {
    unsigned joined; /* a slice is 2^joined of the profile's */
    size_t n_slices;
    size_t n_lanes;
    Thread *threads;
    TdTimeLane *lanes; /* filled when first asked for */
};

static int by_falling_weight(const void *left, const void *right) {
    const Thread *a = left;
    const Thread *b = right;
    return a->weight != b->weight ? TD_COMPARE(b->weight, a->weight)
                                  : td_label_compare(a->label, b->label);
}

static TdLanes *lanes_of(const TdCore *core) {
    TdCoreState *state = core->state;
    if (state->lanes)
        return state->lanes;
    TdLanes *lanes = state->lanes = td_core_allocate(state, 1, sizeof *lanes);
    const TdTimeline *timeline = state->profile->timeline;
    if (!timeline)
        return lanes;

    size_t n_threads = 0;
    size_t length = 1;
    lanes->threads = td_core_allocate(state, timeline->lanes->len, sizeof(Thread));
    for (size_t i = 0; i < timeline->lanes->len; i++) {
        Thread thread = {&g_array_index(timeline->lanes, TdLane, i), NULL, 0};
        const GArray *counts = thread.lane->counts;
        length = MAX(length, thread.lane->first_slice + counts->len / timeline->n_events);
        for (size_t at = 0; at < counts->len; at += timeline->n_events)
            thread.weight += td_core_weigh(state, &g_array_index(counts, uint64_t, at));
        if (thread.lane->label != TD_NONE && thread.weight) {
            thread.label = td_labels_get(state->profile->labels, thread.lane->label);
            lanes->threads[n_threads++] = thread;
        }
    }
    qsort(lanes->threads, n_threads, sizeof(Thread), by_falling_weight);

    lanes->n_slices = length;
    while (core->total.samples && lanes->n_slices > 1 &&
           core->total.samples / lanes->n_slices < SAMPLES_PER_SLICE)
        lanes->n_slices = ((length - 1) >> ++lanes->joined) + 1;
    lanes->n_lanes = 1 + n_threads;
    lanes->lanes = td_core_allocate(state, lanes->n_lanes, sizeof(TdTimeLane));
    return lanes;
}

size_t td_core_n_lanes(const TdCore *core) {
    return lanes_of(core)->n_lanes;
}

double td_core_slice_seconds(const TdCore *core) {
    const TdProfile *profile = core->state->profile;
    if (!profile->timeline)
        return 0;
    double seconds = ldexp(1e-9, (int)(profile->timeline->shift + lanes_of(core)->joined));
    if (!profile->health[TD_HEALTH_INTERVALS])
        return seconds;
    /* perf stat takes its interval in milliseconds, and oversleeps a little. */
    double interval = (double)profile->health[TD_HEALTH_INTERVAL_TIME] /
                      (double)profile->health[TD_HEALTH_INTERVALS];
    return ldexp(seconds * MAX(1, round(interval / 1e6)) * 1e6, -TD_TIMELINE_FINEST_SHIFT);
}

static void add_lane(const TdLane *lane, size_t n_events, unsigned joined, uint64_t *counts) {
    for (size_t at = 0; at < lane->counts->len; at++) {
        size_t slice = (lane->first_slice + at / n_events) >> joined;
        counts[slice * n_events + at % n_events] += g_array_index(lane->counts, uint64_t, at);
    }
}

const TdTimeLane *td_core_lane(const TdCore *core, size_t number) {
    TdCoreState *state = core->state;
    const TdTimeline *timeline = state->profile->timeline;
    TdLanes *lanes = lanes_of(core);
    TdTimeLane *lane = &lanes->lanes[number];
    if (lane->slices)
        return lane;

    size_t n_events = timeline->n_events;
    uint64_t *counts = td_core_allocate(state, lanes->n_slices * n_events, sizeof *counts);
    if (number == 0) {
        for (size_t i = 0; i < timeline->lanes->len; i++)
            add_lane(&g_array_index(timeline->lanes, TdLane, i), n_events, lanes->joined, counts);
    } else {
        TdRow named = {0};
        td_row_names_fill(state->names, TD_BY_THREAD, lanes->threads[number - 1].label, &named);
        lane->name = named.name;
        add_lane(lanes->threads[number - 1].lane, n_events, lanes->joined, counts);
    }
    lane->n_slices = lanes->n_slices;
    lane->slices = td_core_allocate(state, lane->n_slices, sizeof(TdRow));
    for (size_t slice = 0; slice < lane->n_slices; slice++)
        td_core_evaluate_row(state, counts + slice * n_events, &lane->slices[slice]);
    return lane;
}
