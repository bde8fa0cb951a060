/* Finds the deepest key above two others, without walking up the tree.
 *
 * A key's first child, which is likely to be its most frequent, continues its chain. A key's
 * ancestors thus lie in few chains. Its path is their number, and then its deepest ancestor in
 * each, from the root's chain down to its own. */
#pragma once

#include "profile/tally/private.h"

/* Where a sample fell. Zeroed, it is the root. */
typedef struct {
    uint32_t key;  /* TD_NONE if a filter dropped it */
    uint32_t path; /* its place in the paths */
} TdLeaf;

/* An array of uint32_t that holds the root's path. */
GArray *td_paths_new(void);

/* Gives the new path's place. */
uint32_t td_paths_add(GArray *paths, const TdTally *tally, uint32_t key);

/* TD_NONE if either was dropped. */
static inline uint32_t td_common_key(const GArray *paths, const TdTally *tally, TdLeaf a,
                                     TdLeaf b) {
    if (a.key == TD_NONE || b.key == TD_NONE)
        return TD_NONE;
    if (!tally->deep)
        return a.key == b.key ? a.key : TD_TALLY_ROOT;
    if (a.key == b.key)
        return a.key;
    const uint32_t *one = &g_array_index(paths, uint32_t, a.path);
    const uint32_t *other = &g_array_index(paths, uint32_t, b.path);
    uint32_t length = MIN(one[0], other[0]);
    uint32_t shared = 0;
    for (uint32_t n = length + 1; n > 1; n -= n / 2)
        shared += (one[shared + n / 2] == other[shared + n / 2]) * (n / 2);
    if (shared < length &&
        td_key_at(tally, one[shared + 1])->chain == td_key_at(tally, other[shared + 1])->chain)
        return MIN(one[shared + 1], other[shared + 1]);
    return one[shared];
}
