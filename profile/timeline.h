/* Counts over time, in lanes, at a resolution that halves whenever the run outgrows it. */
#pragma once

#include <glib.h>
#include <stdint.h>

enum {
    TD_TIMELINE_SLICES = 128,
    /* A microsecond: finer than any sampling period. perf stat's intervals stand one to a slice at
     * this shift, whatever their length. */
    TD_TIMELINE_FINEST_SHIFT = 10,
};

typedef struct {
    uint32_t label; /* a thread's, or TD_NONE for counts that belong to none */
    uint32_t first_slice;
    GArray *counts; /* of uint64_t: one for each event, slice after slice from `first_slice` */
} TdLane;

typedef struct {
    size_t n_events;
    unsigned shift; /* a slice lasts 2^shift nanoseconds; the first begins with the run */
    GArray *lanes;  /* of TdLane */
} TdTimeline;

TdTimeline *td_timeline_new(size_t n_events);
void td_timeline_free(TdTimeline *timeline);

uint32_t td_timeline_add_lane(TdTimeline *timeline, uint32_t label);

/* The lane's counts at `time`, to add to. They move at the next call. */
uint64_t *td_timeline_at(TdTimeline *timeline, uint32_t lane, uint64_t time);

/* Makes slices last at least 2^shift nanoseconds. */
void td_timeline_coarsen(TdTimeline *timeline, unsigned shift);
