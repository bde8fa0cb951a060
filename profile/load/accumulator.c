#include "profile/load/accumulator.h"

#include "profile/load/first_thread.h"
#include "profile/load/keys.h"
#include "profile/load/sleep_sums.h"
#include "profile/tally/sums.h"

/* A window adds to one of these sets of totals, or to its flaw's. */
enum {
    USEFUL = TD_N_FLAWS,
    WAITING,
    IDLE,
    N_TOTALS,
};

struct TdAccumulator {
    TdProfile *profile;
    TdKeyFinder *finder;
    TdAddressSums *addresses;
    TdMemorySums *memory;
    TdTickLengths *ticks;
    TdSleepSums *sleeps; /* NULL unless the profile keeps them */
    uint64_t *totals;    /* each set has a count for each event */
    uint64_t kept;
};

TdAccumulator *td_accumulator_new(TdProfile *profile, TdAddressSums *addresses,
                                  TdMemorySums *memory, TdTickLengths *ticks) {
    TdAccumulator *accumulator = g_new0(TdAccumulator, 1);
    accumulator->profile = profile;
    accumulator->addresses = addresses;
    accumulator->memory = memory;
    accumulator->finder = td_key_finder_new(profile);
    accumulator->ticks = ticks;
    accumulator->sleeps = td_sleep_sums_new(profile, accumulator->finder);
    accumulator->totals = g_new0(uint64_t, N_TOTALS * profile->n_events);
    return accumulator;
}

static void add_to_totals(TdAccumulator *accumulator, const TdWindowMessage *window, bool kept) {
    TdProfile *profile = accumulator->profile;
    const TdSeries *series = &profile->series[window->series];
    profile->sums[series->first_event].readings++;
    profile->sums[series->first_event].exact += window->exact;
    size_t set = IDLE;
    if (kept) {
        set = window->flaw != TD_SOUND ? window->flaw : USEFUL + (window->activity != TD_USEFUL);
        accumulator->kept++;
    } else if (window->idle) {
        profile->health[TD_HEALTH_IDLE]++;
    } else {
        return;
    }
    td_add_words(accumulator->totals + set * profile->n_events + series->first_event,
                 window->counts, series->n_events);
}

void td_accumulator_handle(void *receiver, TdMessage *const *messages, size_t n_messages) {
    TdAccumulator *accumulator = receiver;
    TdProfile *profile = accumulator->profile;
    TdWindowBatch batch;
    td_gather_windows(accumulator->finder, messages, n_messages, &batch);

    TdWindow windows[TD_BATCH_MESSAGES];
    uint32_t addresses[TD_BATCH_MESSAGES];
    for (size_t i = 0; i < batch.n_windows; i++) {
        const TdWindowMessage *window = batch.windows[i];
        bool kept = batch.nodes[i] != TD_NONE;
        add_to_totals(accumulator, window, kept);
        addresses[i] = kept ? window->address : TD_NONE;
        windows[i] = (TdWindow){window->counts, window->series,           window->track,
                                window->task,   window->flaw == TD_SOUND, window->close};
    }
    for (size_t index = 0; index < profile->tallies->len; index++) {
        uint32_t keys[TD_BATCH_MESSAGES];
        /* For estimates, a window that is left out still parts its neighbours. */
        if (!td_find_keys(accumulator->finder, &batch, index, keys) &&
            !(td_tally_shape(profile->tallies->pdata[index]).sums & TD_SUM_ESTIMATES))
            continue;
        if (accumulator->memory)
            td_memory_sums_add(accumulator->memory, index, &batch, windows, keys);
        else
            td_tally_add_many(profile->tallies->pdata[index], windows, keys, batch.n_windows);
    }
    for (size_t i = 0; i < batch.n_windows && accumulator->ticks; i++)
        if (batch.nodes[i] != TD_NONE)
            td_tick_lengths_add(accumulator->ticks, batch.windows[i]);
    if (accumulator->sleeps)
        td_sleep_sums_add(accumulator->sleeps, messages, n_messages, &batch);
    if (accumulator->memory)
        td_memory_sums_note(accumulator->memory, &batch);
    if (accumulator->addresses)
        td_address_sums_add(accumulator->addresses, windows, addresses, batch.n_windows);
}

void td_accumulator_finish(TdAccumulator *accumulator) {
    TdProfile *profile = accumulator->profile;
    TdSource *source = &g_array_index(profile->sources, TdSource, 0);
    source->samples = accumulator->kept;
    for (const TdSeries *series = profile->series; series < profile->series + profile->n_series;
         series++)
        for (uint32_t i = 1; i < series->n_events; i++)
            profile->sums[series->first_event + i].readings =
                profile->sums[series->first_event].readings;
    for (size_t event = 0; event < profile->n_events; event++) {
        TdEventSums *sums = &profile->sums[event];
        const uint64_t *totals = accumulator->totals + event;
        sums->idle = totals[IDLE * profile->n_events];
        source->useful[event] = totals[USEFUL * profile->n_events];
        sums->total = source->sound[event] =
            source->useful[event] + totals[WAITING * profile->n_events];
        for (TdFlaw flaw = 0; flaw < TD_N_FLAWS; flaw++)
            sums->total += sums->flawed[flaw] = totals[flaw * profile->n_events];
        source->totals[event] = sums->total;
    }

    g_clear_pointer(&accumulator->memory, td_memory_sums_finish);
    td_add_first_thread(profile, td_first_thread(accumulator->finder));
    g_clear_pointer(&accumulator->sleeps, td_sleep_sums_free);
    td_key_finder_free(accumulator->finder);
    g_free(accumulator->totals);
    g_free(accumulator);
}
