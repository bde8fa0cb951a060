/* What follows from the events that sample memory: which of them weigh, and what they left out. */
#include "metrics/memory/steps.h"
#include "profile/memory/labels.h"

#include <linux/perf_event.h>

/* For each series, whether it gave any sample an address. */
static bool *find_addressed(const TdProfile *profile) {
    TdTally *tally = td_profile_rows(profile, TD_BY_DATA);
    g_autofree uint64_t *sums = g_new0(uint64_t, profile->n_events + profile->n_series);
    for (uint32_t key = 1; key < td_tally_n_keys(tally); key++)
        if (td_label_has_address(td_labels_get(profile->labels, td_tally_label(tally, key))))
            td_tally_add_plain(tally, key, sums, sums + profile->n_events);
    bool *addressed = g_new(bool, profile->n_series);
    for (size_t series = 0; series < profile->n_series; series++)
        addressed[series] = sums[profile->n_events + series] > 0;
    return addressed;
}

static bool has_other_hardware(const TdProfile *profile) {
    for (const TdEvent *event = profile->events; event < profile->events + profile->n_events;
         event++)
        if (td_event_is_hardware(event) && !td_event_samples_memory(event) &&
            !td_event_escorts_loads(profile, event))
            return true;
    return false;
}

TdEvent *td_events_for_rows(const TdProfile *profile, TdDimension by) {
    TdEvent *seen = g_memdup2(profile->events, profile->n_events * sizeof *seen);
    g_autofree bool *addressed = by == TD_BY_DATA ? find_addressed(profile) : NULL;
    for (size_t s = 0; s < profile->n_series; s++) {
        const TdSeries *series = &profile->series[s];
        /* Beside other hardware events it stays, so that the model knows that it took a counter. */
        bool hidden = addressed ? !addressed[s] : series->aside && !has_other_hardware(profile);
        hidden |= td_event_samples_memory(&profile->events[series->first_event]) &&
                  !profile->sums[series->first_event].readings;
        for (uint32_t i = series->first_event; i < series->first_event + series->n_events; i++)
            if (hidden || td_event_escorts_loads(profile, &profile->events[i]))
                seen[i] = (TdEvent){"dummy",
                                    .kind = TD_EVENT_SOFTWARE,
                                    .method = seen[i].method,
                                    .config = PERF_COUNT_SW_DUMMY,
                                    .group = seen[i].group,
                                    .run = seen[i].run};
    }
    return seen;
}

TdThresholds td_core_thresholds(const TdCore *core) {
    const TdProfile *profile = core->state->profile;
    TdThresholds range = {0};
    for (size_t event = 0; event < profile->n_events; event++) {
        uint32_t threshold = profile->events[event].memory.threshold;
        if (threshold && core->info->owns[event] && profile->sums[event].readings)
            range = (TdThresholds){range.least ? MIN(range.least, threshold) : threshold,
                                   MAX(range.most, threshold)};
    }
    return range;
}

static void notice_unmapped(TdReport *report) {
    const double least_share = 5;
    for (const TdCore *core = report->cores; core < report->cores + report->n_cores; core++) {
        for (size_t rank = 0; rank < core->n_rows && td_core_row(core, rank)->share >= least_share;
             rank++) {
            const TdRow *row = td_core_row(core, rank);
            if (g_strcmp0(row->label->kind, td_data_kind_id(TD_DATA_UNKNOWN)) != 0)
                continue;
            td_notices_add(report->notices, "unmapped-data",
                           "%.1f%% of the samples are at addresses in no recorded mapping. If -d "
                           "was not used, record with it.",
                           row->share);
            return;
        }
    }
}

void td_add_memory_notices(TdReport *report) {
    if (report->by == TD_BY_DATA) {
        /* A piece of data has no top-down figures to miss. */
        td_notices_drop(
            report->notices,
            (const char *const[]){"no-topdown-events", "partial-topdown", "unknown-cpu", NULL});
        notice_unmapped(report);
    }
    uint32_t threshold = 0;
    for (const TdCore *core = report->cores; core < report->cores + report->n_cores; core++)
        threshold = MAX(threshold, core->total.memory ? td_core_thresholds(core).most : 0);
    if (threshold)
        td_notices_add(report->notices, "latency-threshold",
                       "Loads faster than %u cycles were not sampled, so near levels' shares are "
                       "too low and mean latencies too high.",
                       threshold);
}
