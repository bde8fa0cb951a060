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
        if (!td_is_core_type(seen.pmu) || seen.coverage == 0)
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

/* An interval through which an event waited for a counter. */
typedef struct {
    uint32_t event;
    size_t word; /* its count's place among the intervals */
    double time;
} Gap;

/* One execution of perf stat, which goes to the last source. */
typedef struct {
    GArray *records; /* of the current interval */
    GArray *intervals;
    GArray *gaps;
    double *counted_time; /* for each event */
    uint64_t start;       /* of the current interval */
} Run;

static void run_clear(Run *run) {
    g_array_unref(run->records);
    g_array_unref(run->gaps);
    g_free(run->counted_time);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

/* How long the counters were enabled, which for a task leaves out its sleep; else `length`. It is
 * the least, since duration_time and the uncore's events do not follow the task. */
static double enabled_time(const GArray *records, uint64_t length) {
    double time = INFINITY;
    for (size_t i = 0; i < records->len; i++) {
        const TdRecord *record = &g_array_index(records, TdRecord, i);
        if (record->count.coverage > 0 && record->count.running > 0)
            time = fmin(time, (double)record->count.running / record->count.coverage);
    }
    return isinf(time) ? (double)length : time;
}

/* An event of a hybrid CPU rightly counts nothing while its task is on another kind of core. */
static bool may_be_elsewhere(const TdProfile *profile, uint32_t event) {
    return !profile->machine.system_wide && td_is_core_type(profile->events[event].pmu);
}

static void add_count(TdProfile *profile, uint32_t event, uint64_t value, double share,
                      double coverage) {
    TdSource *source = last_source(profile);
    source->totals[event] += value;
    source->times[event].enabled += (uint64_t)(share * TD_NOMINAL_INTERVAL);
    source->times[event].running += (uint64_t)(CLAMP(coverage, 0, share) * TD_NOMINAL_INTERVAL);
    profile->sums[event].readings++;
}

/* Takes the records of the interval that ends at the source's duration, and appends it to the
 * intervals unless that is 0. */
static void add_interval(TdProfile *profile, Run *run) {
    uint64_t end = last_source(profile)->duration;
    if (end) {
        g_array_append_val(run->intervals, end);
        g_array_set_size(run->intervals, run->intervals->len + profile->n_events);
    }
    g_autoptr(GArray) types = share_time(profile, run->records);
    double time = enabled_time(run->records, end - run->start);
    for (size_t i = 0; i < run->records->len; i++) {
        const TdRecord *record = &g_array_index(run->records, TdRecord, i);
        uint32_t event = record->count.event;
        bool timed = record->time != TD_NO_TIME && record->time != 0;
        size_t word = run->intervals->len - profile->n_events + event;
        if (record->count.coverage == 0) {
            if (timed && !may_be_elsewhere(profile, event))
                g_array_append_val(run->gaps, ((Gap){event, word, time}));
            continue;
        }
        const CoreType *type = find_core_type(types, profile->events[event].pmu);
        double share = type ? type->coverage : 1;
        uint64_t value =
            share < 1 ? (uint64_t)(share * (double)record->count.value) : record->count.value;
        add_count(profile, event, value, share, record->count.coverage);
        run->counted_time[event] += time;
        if (timed)
            g_array_index(run->intervals, uint64_t, word) += value;
    }
    g_array_set_size(run->records, 0);
    run->start = end;
}

/* perf scales a count up to the time that it waited, but only within an interval. A whole interval
 * of waiting gets the event's mean rate, or else its total would be short beside the others'. */
static void fill_gaps(TdProfile *profile, const Run *run) {
    g_autofree uint64_t *counted =
        g_memdup2(last_source(profile)->totals, profile->n_events * sizeof *counted);
    for (size_t i = 0; i < run->gaps->len; i++) {
        const Gap *gap = &g_array_index(run->gaps, Gap, i);
        if (run->counted_time[gap->event] == 0)
            continue;
        double rate = (double)counted[gap->event] / run->counted_time[gap->event];
        uint64_t value = (uint64_t)fmin(round(rate * gap->time), 0x1p62);
        add_count(profile, gap->event, value, 1, 0);
        g_array_index(run->intervals, uint64_t, gap->word) += value;
    }
}

static void add_to_sums(TdProfile *profile, TdSource *source) {
    for (size_t event = 0; event < profile->n_events; event++) {
        TdEventSums *sums = &profile->sums[event];
        sums->total += source->sound[event] = source->totals[event];
        sums->time.enabled += source->times[event].enabled;
        sums->time.running += source->times[event].running;
    }
}

/* Reads the counts of one run, from `record` on, into the last source. Gives the record after. */
static const TdRecord *load_run(TdReader *reader, const TdRecord *record, TdProfile *profile,
                                GArray *intervals, GError **error) {
    TdSource *source = last_source(profile);
    g_auto(Run) run = {
        .records = g_array_new(FALSE, FALSE, sizeof(TdRecord)),
        .intervals = intervals,
        .gaps = g_array_new(FALSE, FALSE, sizeof(Gap)),
        .counted_time = g_new0(double, profile->n_events),
    };
    for (; record && record->type != TD_RECORD_RUN_END; record = td_reader_next(reader, error)) {
        if (record->type != TD_RECORD_COUNT)
            continue;
        if (record->time != TD_NO_TIME && record->time > source->duration) {
            add_interval(profile, &run);
            source->duration = record->time;
        }
        g_array_append_val(run.records, *record);
        source->identity =
            td_hash_mix(td_hash_mix(source->identity ^ record->time, record->count.running),
                        record->count.value);
    }
    add_interval(profile, &run);
    fill_gaps(profile, &run);
    add_to_sums(profile, source);
    if (!record)
        return NULL;
    source->run = record->run_end.first_event;
    source->duration = MAX(source->duration, record->run_end.elapsed);
    source->identity = td_hash_mix(source->identity ^ source->duration, 1);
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
