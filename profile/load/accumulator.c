#include "profile/load/accumulator.h"

#include "profile/load/keys.h"

struct TdAccumulator {
    TdProfile *profile;
    TdSource *source;
    TdKeyFinder *finder;
    TdIndex lanes;     /* by thread */
    uint64_t *windows; /* for each series */
};

TdAccumulator *td_accumulator_new(TdProfile *profile, const TdProfileParts *parts) {
    for (TdBy by = 0; by < TD_BY_TOTAL; by++)
        if (parts->rows[by] || by == TD_BY_FUNCTION)
            profile->rows[by] = td_tally_new(profile->series, profile->n_series);
    if (td_profile_needs_stacks(profile, parts->stacks))
        profile->stacks = td_tally_new(profile->series, profile->n_series);
    if (parts->timeline)
        profile->timeline = td_timeline_new(profile->n_events);

    TdAccumulator *accumulator = g_new0(TdAccumulator, 1);
    accumulator->profile = profile;
    accumulator->source = &g_array_index(profile->sources, TdSource, 0);
    accumulator->finder = td_key_finder_new(profile);
    accumulator->windows = g_new0(uint64_t, profile->n_series);
    return accumulator;
}

static void add_to_timeline(TdAccumulator *accumulator, const TdWindowMessage *window) {
    TdProfile *profile = accumulator->profile;
    uint32_t lane = td_index_get(&accumulator->lanes, window->thread.label);
    if (lane == TD_NONE) {
        lane = td_timeline_add_lane(profile->timeline, window->thread.label);
        td_index_set(&accumulator->lanes, window->thread.label, lane);
    }
    const TdSeries *series = &profile->series[window->series];
    uint64_t *counts = td_timeline_at(profile->timeline, lane, window->time) + series->first_event;
    for (uint32_t i = 0; i < series->n_events; i++)
        counts[i] += window->counts[i];
}

static void add_to_sums(TdAccumulator *accumulator, const TdWindowMessage *window) {
    TdProfile *profile = accumulator->profile;
    const TdSeries *series = &profile->series[window->series];
    TdEventSums *sums = profile->sums + series->first_event;
    for (uint32_t i = 0; i < series->n_events; i++)
        sums[i].total += window->counts[i];
    if (window->flaw != TD_SOUND)
        for (uint32_t i = 0; i < series->n_events; i++)
            sums[i].flawed[window->flaw] += window->counts[i];
    else if (profile->timeline)
        add_to_timeline(accumulator, window);
    accumulator->source->samples++;
}

void td_accumulator_handle(void *receiver, TdMessage *const *messages, size_t n_messages) {
    TdAccumulator *accumulator = receiver;
    TdProfile *profile = accumulator->profile;
    const TdWindowMessage *found[TD_BATCH_MESSAGES];
    TdKeys keys;
    size_t n_windows = td_find_keys(accumulator->finder, messages, n_messages, found, &keys);

    TdWindow windows[TD_BATCH_MESSAGES];
    for (size_t i = 0; i < n_windows; i++) {
        const TdWindowMessage *window = found[i];
        if (keys.in[TD_BY_FUNCTION][i] != TD_NONE)
            add_to_sums(accumulator, window);
        accumulator->windows[window->series]++;
        windows[i] = (TdWindow){window->counts, window->series,           window->track,
                                window->task,   window->flaw == TD_SOUND, window->close};
    }
    for (size_t kind = 0; kind < G_N_ELEMENTS(keys.in); kind++) {
        TdTally *tally = kind == TD_KEY_IN_STACKS ? profile->stacks : profile->rows[kind];
        if (tally)
            td_tally_add_many(tally, windows, keys.in[kind], n_windows);
    }
}

void td_accumulator_finish(TdAccumulator *accumulator) {
    TdProfile *profile = accumulator->profile;
    for (size_t series = 0; series < profile->n_series; series++)
        for (uint32_t i = 0; i < profile->series[series].n_events; i++)
            profile->sums[profile->series[series].first_event + i].readings =
                accumulator->windows[series];

    td_key_finder_free(accumulator->finder);
    td_index_clear(&accumulator->lanes);
    g_free(accumulator->windows);
    g_free(accumulator);
}
