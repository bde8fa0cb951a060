/* A freshly loaded profile's counts as nanoseconds. */
#pragma once

#include "profile/parallel/tick_lengths.h"

typedef struct {
    TdProfile *profile;
    double *lengths[TD_N_ACTIVITIES]; /* of each event's tick */
    uint64_t *scratch;
} TdTiming;

void td_timing_init(TdTiming *timing, TdProfile *profile, const TdTickLengths *lengths);
void td_timing_deinit(TdTiming *timing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TdTiming, td_timing_deinit)

typedef struct {
    uint64_t nanoseconds;
    uint64_t samples; /* of the events that measure time */
} TdTimeSpent;

/* In and below a key, if all of it is of that activity. */
TdTimeSpent td_time_spent(const TdTiming *timing, TdTally *tally, uint32_t key,
                          TdActivity activity);
