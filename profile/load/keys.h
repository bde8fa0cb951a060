/* Where named windows belong: their key in each tally. */
#pragma once

#include "profile/load/queue.h"

typedef struct TdKeyFinder TdKeyFinder;

typedef struct {
    size_t n_windows;
    const TdWindowMessage *windows[TD_BATCH_MESSAGES];
    uint32_t nodes[TD_BATCH_MESSAGES];  /* in the call tree; TD_NONE where a filter dropped it */
    uint32_t barred[TD_BATCH_MESSAGES]; /* the reasons for which some tallies leave it out */
    uint32_t all_barred;
} TdWindowBatch;

/* Borrows `profile`, whose tallies must be there. It adds labels, so call it before naming begins.
 */
TdKeyFinder *td_key_finder_new(TdProfile *profile);
void td_key_finder_free(TdKeyFinder *finder);

/* The label of the thread that first_thread.h is about, or TD_NONE. */
uint32_t td_first_thread(const TdKeyFinder *finder);

/* Lists the windows among `messages`, and finds their places in the call tree. It may lengthen the
 * slices of time, which replaces the tallies that have them. */
void td_gather_windows(TdKeyFinder *finder, TdMessage *const *messages, size_t n_messages,
                       TdWindowBatch *batch);

/* Writes each window's key in the profile's tally of that index, or TD_NONE if it has none. False
 * if none has. */
bool td_find_keys(TdKeyFinder *finder, const TdWindowBatch *batch, size_t index, uint32_t *keys);

/* The key in `tally` of one of the batch's windows, which must not have been dropped. */
uint32_t td_find_key(TdKeyFinder *finder, TdTally *tally, const TdWindowBatch *batch, size_t at);
