#include "profile/load/counting.h"

#include "base/error.h"

#include <math.h>

/* Where a task moves between the kinds of core of a hybrid CPU, perf stat scales each kind's counts
 * up to the whole interval, as if its events had been waiting for a counter meanwhile. */
typedef struct {
    const char *pmu;
    double coverage; /* of its event that ran most, as is the next */
    double running;
} CoreType;

/* perf's text gives the coverage in steps of a ten-thousandth. */
static const double COVERAGE_STEP = 1e-4;
static const double TOLERANCE = 0.05;

static CoreType *find_core_type(GArray *types, const char *pmu) {
    for (size_t i = 0; i < types->len; i++)
        if (g_strcmp0(g_array_index(types, CoreType, i).pmu, pmu) == 0)
            return &g_array_index(types, CoreType, i);
    return NULL;
}

/* A task's counters are all enabled for the same time, and share it. Those of CPUs do neither. */
static bool share_one_time(const GArray *types, double total_coverage) {
    const CoreType *all = (const CoreType *)types->data;
    double total_running = 0;
    for (size_t i = 0; i < types->len; i++)
        total_running += all[i].running;
    for (size_t i = 0; i < types->len && total_running > 0; i++)
        if (fabs(all[i].running / total_running * total_coverage - all[i].coverage) >
            COVERAGE_STEP + TOLERANCE * all[i].coverage)
            return false;
    return total_coverage > 0 && total_coverage < 1 + TOLERANCE;
}

/* Leaves in each type's coverage its share of the time. There are none if no count needs a change.
 */
static GArray *share_time(const TdProfile *profile, const GArray *records) {
    GArray *types = g_array_new(FALSE, FALSE, sizeof(CoreType));
    double sum = 0;
    for (size_t i = 0; i < records->len && !profile->machine.system_wide; i++) {
        const TdRecord *record = &g_array_index(records, TdRecord, i);
        CoreType seen = {profile->events[record->count.event].pmu, record->count.coverage,
                         (double)record->count.running};
        if (!td_is_core_type(seen.pmu))
            continue;
        if (!find_core_type(types, seen.pmu))
            g_array_append_val(types, ((CoreType){.pmu = seen.pmu}));
        CoreType *type = find_core_type(types, seen.pmu);
        if (seen.coverage > type->coverage) {
            sum += seen.coverage - type->coverage;
            *type = seen;
        }
    }
    if (!share_one_time(types, sum))
        g_array_set_size(types, 0);
    for (size_t i = 0; i < types->len; i++)
        g_array_index(types, CoreType, i).coverage /= sum;
    return types;
}

/* Takes the records of one interval, which is number `interval` on the timeline. */
static void add_interval(TdProfile *profile, GArray *records, uint64_t interval) {
    g_autoptr(GArray) types = share_time(profile, records);
    for (size_t i = 0; i < records->len; i++) {
        const TdRecord *record = &g_array_index(records, TdRecord, i);
        const CoreType *type = find_core_type(types, profile->events[record->count.event].pmu);
        double share = type ? type->coverage : 1;
        uint64_t value =
            share < 1 ? (uint64_t)(share * (double)record->count.value) : record->count.value;
        TdEventSums *sums = &profile->sums[record->count.event];
        sums->total += value;
        sums->time.enabled += (uint64_t)(share * TD_NOMINAL_INTERVAL);
        sums->time.running +=
            (uint64_t)(CLAMP(record->count.coverage, 0, share) * TD_NOMINAL_INTERVAL);
        sums->readings++;
        if (record->time != TD_NO_TIME && record->time != 0)
            td_timeline_at(profile->timeline, 0,
                           interval << TD_TIMELINE_FINEST_SHIFT)[record->count.event] += value;
    }
    g_array_set_size(records, 0);
}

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
    g_autoptr(GArray) records = g_array_new(FALSE, FALSE, sizeof(TdRecord));
    GError *fault = NULL;
    for (const TdRecord *record; (record = td_reader_next(reader, &fault));) {
        if (record->type != TD_RECORD_COUNT)
            continue;
        if (record->time != TD_NO_TIME && record->time > end) {
            add_interval(profile, records, interval);
            interval += end > 0;
            start = end;
            end = record->time;
        }
        g_array_append_val(records, *record);
    }
    add_interval(profile, records, interval);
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
