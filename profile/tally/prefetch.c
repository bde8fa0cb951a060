/* A large call tree does not fit the caches, and waiting for memory would be most of its cost. */
#include "profile/tally/private.h"

enum {
    WORDS_PER_LINE = 8
};

void td_tally_prefetch_key(const TdTally *tally, uint32_t parent, uint32_t label) {
    td_index_prefetch(&tally->children, td_pair_key(parent, label));
}

void td_tally_add_many(TdTally *tally, const TdWindow *windows, const uint32_t *keys,
                       size_t count) {
    for (size_t i = 0; i < count; i++)
        if (keys[i] != TD_NONE)
            __builtin_prefetch(td_key_at(tally, keys[i]));
    for (size_t i = 0; i < count; i++) {
        uint32_t cell = keys[i] == TD_NONE ? TD_NONE : td_key_at(tally, keys[i])->cell;
        const size_t *offsets = tally->layout.offsets + windows[i].series;
        for (size_t at = offsets[0]; cell != TD_NONE && at < offsets[1]; at += WORDS_PER_LINE)
            __builtin_prefetch(td_cell_at(tally, cell) + at, 1);
    }
    for (size_t i = 0; i < count; i++)
        td_tally_add(tally, &windows[i], keys[i]);
}
