#include "profile/parallel/timing.h"

#include <string.h>

void td_timing_init(TdTiming *timing, TdProfile *profile, const TdTickLengths *lengths) {
    timing->profile = profile;
    timing->scratch = g_new(uint64_t, profile->n_events + profile->n_series);
    for (TdActivity activity = 0; activity < TD_N_ACTIVITIES; activity++) {
        timing->lengths[activity] = g_new(double, profile->n_events);
        for (size_t event = 0; event < profile->n_events; event++)
            timing->lengths[activity][event] = td_tick_length(lengths, event, activity);
    }
}

void td_timing_deinit(TdTiming *timing) {
    g_free(timing->scratch);
    for (TdActivity activity = 0; activity < TD_N_ACTIVITIES; activity++)
        g_free(timing->lengths[activity]);
}

TdTimeSpent td_time_spent(const TdTiming *timing, TdTally *tally, uint32_t key,
                          TdActivity activity) {
    const TdProfile *profile = timing->profile;
    uint64_t *counts = timing->scratch, *samples = counts + profile->n_events;
    memset(counts, 0, (profile->n_events + profile->n_series) * sizeof *counts);
    td_tally_add_plain(tally, key, counts, samples);
    TdTimeSpent spent = {0};
    for (size_t s = 0; s < profile->n_series; s++) {
        double time = 0;
        for (size_t i = 0, e = profile->series[s].first_event; i < profile->series[s].n_events; i++)
            time += timing->lengths[activity][e + i] * (double)counts[e + i];
        spent.nanoseconds += (uint64_t)MIN(time, 0x1p62);
        spent.samples += time > 0 ? samples[s] : 0;
    }
    return spent;
}
