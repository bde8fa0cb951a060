/* Where named windows belong: their rows, and their place in the call tree. */
#pragma once

#include "profile/load/queue.h"

typedef struct TdKeyFinder TdKeyFinder;

enum {
    TD_KEY_IN_STACKS = TD_N_BY
};

/* For the kept tally of each kind of row, and the call tree: each window's key, or TD_NONE where a
 * filter dropped it. */
typedef struct {
    uint32_t in[TD_KEY_IN_STACKS + 1][TD_BATCH_MESSAGES];
} TdKeys;

/* Borrows `profile`, whose tallies must be there. */
TdKeyFinder *td_key_finder_new(TdProfile *profile);
void td_key_finder_free(TdKeyFinder *finder);

/* Lists the windows among `messages`, writes their keys, and gives their number. */
size_t td_find_keys(TdKeyFinder *finder, TdMessage *const *messages, size_t n_messages,
                    const TdWindowMessage **windows, TdKeys *keys);
