#include "profile/load/accumulator.h"

#include "profile/load/names.h"

struct TdAccumulator {
    TdProfile *profile;
    TdSource *source;
    TdNames *names;
    TdIndex numbered_keys[TD_N_BY]; /* keys of processes, threads and CPUs, by their numbers */
    TdIndex lanes;                  /* by thread */
    uint64_t *windows;              /* for each series */
    bool knows_cpus;
};

TdAccumulator *td_accumulator_new(TdProfile *profile, const TdLoadOptions *options,
                                  const TdFilter *filter) {
    for (TdBy by = 0; by < TD_BY_TOTAL; by++)
        if (options->parts.rows[by] || by == TD_BY_FUNCTION)
            profile->rows[by] = td_tally_new(profile->series, profile->n_series);
    if (options->parts.stacks)
        profile->stacks = td_tally_new(profile->series, profile->n_series);
    if (options->parts.timeline)
        profile->timeline = td_timeline_new(profile->n_events);

    TdAccumulator *accumulator = g_new0(TdAccumulator, 1);
    accumulator->profile = profile;
    accumulator->source = &g_array_index(profile->sources, TdSource, 0);
    accumulator->names = td_names_new(profile, options, filter);
    accumulator->windows = g_new0(uint64_t, profile->n_series);
    return accumulator;
}

static uint32_t numbered_label(TdAccumulator *accumulator, TdBy by, int32_t number) {
    TdLabel label = {.origin = by == TD_BY_CPU ? 0 : TD_UNNAMED_TASK, .number = number};
    return td_labels_intern(accumulator->profile->labels, &label);
}

static inline void place_by_number(TdAccumulator *accumulator, TdBy by, int32_t number,
                                   uint32_t *keys) {
    TdTally *tally = accumulator->profile->rows[by];
    if (!tally)
        return;
    keys[by] = td_index_get(&accumulator->numbered_keys[by], (uint32_t)number);
    if (keys[by] == TD_NONE) {
        keys[by] = td_tally_key(tally, TD_TALLY_ROOT, numbered_label(accumulator, by, number));
        td_index_set(&accumulator->numbered_keys[by], (uint32_t)number, keys[by]);
    }
}

static void add_to_timeline(TdAccumulator *accumulator, const TdWindowMessage *window) {
    TdProfile *profile = accumulator->profile;
    uint32_t lane = td_index_get(&accumulator->lanes, (uint32_t)window->tid);
    if (lane == TD_NONE) {
        lane = td_timeline_add_lane(profile->timeline,
                                    numbered_label(accumulator, TD_BY_THREAD, window->tid));
        td_index_set(&accumulator->lanes, (uint32_t)window->tid, lane);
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

static void add_to_tallies(TdProfile *profile, const TdWindow *windows, const TdKeys *keys,
                           size_t n_windows) {
    for (size_t kind = 0; kind < G_N_ELEMENTS(keys->of); kind++) {
        TdTally *tally = kind == TD_KEY_IN_STACKS ? profile->stacks : profile->rows[kind];
        if (!tally)
            continue;
        uint32_t column[TD_BATCH_MESSAGES];
        for (size_t i = 0; i < n_windows; i++)
            column[i] = keys[i].of[kind];
        td_tally_add_many(tally, windows, column, n_windows);
    }
}

void td_accumulator_handle(void *receiver, const TdMessage *const *messages, size_t n_messages) {
    TdAccumulator *accumulator = receiver;
    TdKeys keys[TD_BATCH_MESSAGES];
    TdWindow windows[TD_BATCH_MESSAGES];
    td_names_place(accumulator->names, messages, n_messages, keys);

    size_t n_windows = 0;
    for (size_t i = 0; i < n_messages; i++) {
        if (messages[i]->kind != TD_MESSAGE_WINDOW)
            continue;
        const TdWindowMessage *message = (const TdWindowMessage *)messages[i];
        uint32_t *places = keys[n_windows].of;
        if (places[TD_BY_FUNCTION] != TD_NONE) {
            place_by_number(accumulator, TD_BY_PROCESS, message->pid, places);
            place_by_number(accumulator, TD_BY_THREAD, message->tid, places);
            place_by_number(accumulator, TD_BY_CPU, message->cpu, places);
            add_to_sums(accumulator, message);
        }
        accumulator->windows[message->series]++;
        accumulator->knows_cpus |= message->cpu >= 0;
        windows[n_windows++] = (TdWindow){message->counts, message->time, message->series,
                                          message->track, message->flaw == TD_SOUND};
    }
    add_to_tallies(accumulator->profile, windows, keys, n_windows);
}

void td_accumulator_finish(TdAccumulator *accumulator) {
    TdProfile *profile = accumulator->profile;
    for (size_t series = 0; series < profile->n_series; series++)
        for (uint32_t i = 0; i < profile->series[series].n_events; i++)
            profile->sums[profile->series[series].first_event + i].readings =
                accumulator->windows[series];
    if (!accumulator->knows_cpus)
        g_clear_pointer(&profile->rows[TD_BY_CPU], td_tally_free);

    td_names_free(accumulator->names);
    for (TdBy by = 0; by < TD_N_BY; by++)
        td_index_clear(&accumulator->numbered_keys[by]);
    td_index_clear(&accumulator->lanes);
    g_free(accumulator->windows);
    g_free(accumulator);
}
