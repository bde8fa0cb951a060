#include "profile/load/counting.h"

#include "base/error.h"

/* Counting input gives the part of the time that an event ran, and not always the time. */
enum {
    NOMINAL_INTERVAL = 1000000
};

bool td_load_counts(TdReader *reader, TdProfile *profile, GError **error) {
    if (profile->filters)
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "perf stat takes no samples, so there are none to choose with %s",
                       profile->filters);
    profile->rows[TD_BY_FUNCTION] = td_tally_new(profile->series, profile->n_series);
    profile->timeline = td_timeline_new(profile->n_events);
    td_timeline_add_lane(profile->timeline, TD_NONE);

    uint64_t interval = 0;
    uint64_t start = 0;
    uint64_t end = 0;
    GError *fault = NULL;
    for (const TdRecord *record; (record = td_reader_next(reader, &fault));) {
        if (record->type != TD_RECORD_COUNT)
            continue;
        TdEventSums *sums = &profile->sums[record->count.event];
        sums->total += record->count.value;
        sums->enabled += NOMINAL_INTERVAL;
        sums->running += (uint64_t)(CLAMP(record->count.coverage, 0, 1) * NOMINAL_INTERVAL);
        sums->readings++;
        if (record->time == TD_NO_TIME || record->time == 0)
            continue;
        if (record->time > end) {
            interval += end > 0;
            start = end;
            end = record->time;
        }
        td_timeline_at(profile->timeline, 0,
                       interval << TD_TIMELINE_FINEST_SHIFT)[record->count.event] +=
            record->count.value;
    }
    g_array_index(profile->sources, TdSource, 0).duration = end;
    profile->health[TD_HEALTH_INTERVALS] = interval;
    profile->health[TD_HEALTH_INTERVAL_TIME] = start;
    /* One interval shows nothing over time. */
    if (start == 0)
        g_clear_pointer(&profile->timeline, td_timeline_free);
    if (fault)
        g_propagate_error(error, fault);
    return fault == NULL;
}
