#include "profile/load/sleep_sums.h"

struct TdSleepSums {
    TdTally *tally;
    TdKeyFinder *finder;
    uint32_t series;
    TdIndex keys; /* by task: where its sleep began, or the root if a filter dropped that */
    uint64_t *counts;
};

TdSleepSums *td_sleep_sums_new(const TdProfile *profile, TdKeyFinder *finder) {
    TdTally *tally = td_profile_tally(profile, TD_SLEEPS_SHAPE);
    if (!tally)
        return NULL;
    TdSleepSums *sums = g_new(TdSleepSums, 1);
    *sums = (TdSleepSums){tally, finder, .counts = g_new0(uint64_t, profile->n_events)};
    return sums;
}

void td_sleep_sums_free(TdSleepSums *sums) {
    td_index_clear(&sums->keys);
    g_free(sums->counts);
    g_free(sums);
}

static void begin_sleep(TdSleepSums *sums, const TdWindowBatch *batch, size_t at) {
    const TdWindowMessage *window = batch->windows[at];
    sums->series = window->series;
    td_index_set(&sums->keys, window->task,
                 batch->nodes[at] == TD_NONE ? TD_TALLY_ROOT
                                             : td_find_key(sums->finder, sums->tally, batch, at));
}

static void end_sleep(TdSleepSums *sums, const TdSleepMessage *sleep) {
    uint32_t key = td_index_get(&sums->keys, sleep->task);
    *sums->counts = sleep->nanoseconds;
    if (key != TD_TALLY_ROOT)
        td_tally_add(sums->tally, &(TdWindow){sums->counts, sums->series, .sound = true}, key);
}

void td_sleep_sums_add(TdSleepSums *sums, TdMessage *const *messages, size_t n_messages,
                       const TdWindowBatch *batch) {
    for (size_t i = 0, at = 0; i < n_messages; i++) {
        if (messages[i]->kind == TD_MESSAGE_SLEEP)
            end_sleep(sums, (const TdSleepMessage *)messages[i]);
        if (messages[i]->kind == TD_MESSAGE_WINDOW && batch->windows[at]->begins_sleep)
            begin_sleep(sums, batch, at);
        at += messages[i]->kind == TD_MESSAGE_WINDOW;
    }
}
