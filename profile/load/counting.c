#include "profile/load/counting.h"

#include "base/error.h"
#include "profile/load/intervals.h"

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

static TdSource *last_source(const TdProfile *profile) {
    return &g_array_index(profile->sources, TdSource, profile->sources->len - 1);
}

/* Takes the records of the interval that ends at the last source's duration, and appends it to
 * `intervals` unless that is 0. */
static void add_interval(TdProfile *profile, GArray *records, GArray *intervals) {
    TdSource *source = last_source(profile);
    if (source->duration) {
        g_array_append_val(intervals, source->duration);
        g_array_set_size(intervals, intervals->len + profile->n_events);
    }
    g_autoptr(GArray) types = share_time(profile, records);
    for (size_t i = 0; i < records->len; i++) {
        const TdRecord *record = &g_array_index(records, TdRecord, i);
        const CoreType *type = find_core_type(types, profile->events[record->count.event].pmu);
        double share = type ? type->coverage : 1;
        uint64_t value =
            share < 1 ? (uint64_t)(share * (double)record->count.value) : record->count.value;
        uint32_t event = record->count.event;
        source->totals[event] += value;
        source->times[event].enabled += (uint64_t)(share * TD_NOMINAL_INTERVAL);
        source->times[event].running +=
            (uint64_t)(CLAMP(record->count.coverage, 0, share) * TD_NOMINAL_INTERVAL);
        profile->sums[event].readings++;
        if (record->time != TD_NO_TIME && record->time != 0)
            g_array_index(intervals, uint64_t, intervals->len - profile->n_events + event) += value;
    }
    g_array_set_size(records, 0);
}

/* Reads the counts of one run, from `record` on, into the last source. Gives the record after. */
static const TdRecord *load_run(TdReader *reader, const TdRecord *record, TdProfile *profile,
                                GArray *intervals, GError **error) {
    TdSource *source = last_source(profile);
    g_autoptr(GArray) records = g_array_new(FALSE, FALSE, sizeof(TdRecord));
    for (; record && record->type != TD_RECORD_RUN_END; record = td_reader_next(reader, error)) {
        if (record->type != TD_RECORD_COUNT)
            continue;
        if (record->time != TD_NO_TIME && record->time > source->duration) {
            add_interval(profile, records, intervals);
            source->duration = record->time;
        }
        g_array_append_val(records, *record);
        source->identity =
            td_hash_mix(td_hash_mix(source->identity ^ record->time, record->count.running),
                        record->count.value);
    }
    add_interval(profile, records, intervals);
    for (size_t event = 0; event < profile->n_events; event++) {
        TdEventSums *sums = &profile->sums[event];
        sums->total += source->sound[event] = source->totals[event];
        sums->time.enabled += source->times[event].enabled;
        sums->time.running += source->times[event].running;
    }
    if (!record)
        return NULL;
    source->run = record->run_end.first_event;
    source->duration = MAX(source->duration, record->run_end.elapsed);
    source->identity = td_hash_mix(source->identity, source->duration);
    return td_reader_next(reader, error);
}

bool td_load_counts(TdReader *reader, TdProfile *profile, GError **error) {
    g_autofree char *filters = td_filters_describe(&profile->filters);
    if (filters)
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "perf stat takes no samples, so there are none to choose with %s", filters);
    td_profile_open_tally(profile, td_rows_shape(TD_BY_FUNCTION));

    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    GError *fault = NULL;
    for (const TdRecord *record = td_reader_next(reader, &fault); record;) {
        if (runs->len)
            td_profile_add_source(profile, last_source(profile)->name);
        GArray *intervals = g_array_new(FALSE, TRUE, sizeof(uint64_t));
        g_ptr_array_add(runs, intervals);
        record = load_run(reader, record, profile, intervals, &fault);
    }
    td_place_intervals(profile, runs);
    if (fault)
        g_propagate_error(error, fault);
    return fault == NULL;
}
