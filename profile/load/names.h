/* Where windows belong: their rows, and their place in the call tree. */
#pragma once

#include "profile/load/load.h"
#include "profile/load/queue.h"

typedef struct TdNames TdNames;

enum {
    TD_KEY_IN_STACKS = TD_N_BY
};

/* A window's key in the tally of each kind of row, and in the call tree; or TD_NONE. */
typedef struct {
    uint32_t of[TD_KEY_IN_STACKS + 1];
} TdKeys;

/* Borrows its arguments. */
TdNames *td_names_new(TdProfile *profile, const TdLoadOptions *options, const TdFilter *filter);
void td_names_free(TdNames *names);

/* Writes the keys that an address decides for each window among `messages`, one after the other.
 * A window that a filter drops has none. */
void td_names_place(TdNames *names, const TdMessage *const *messages, size_t n_messages,
                    TdKeys *keys);
