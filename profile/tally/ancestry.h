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

/* Paths are compared so many entries at a time, and their array ends in as many spare ones. */
enum {
    TD_PATH_STRIDE = 12
};

/* An array of uint32_t that holds the root's path. */
GArray *td_paths_new(void);

/* Gives the new path's place. */
uint32_t td_paths_add(GArray *paths, const TdTally *tally, uint32_t key);

/* Paths that have parted never meet again, so counting does, and needs no branch. */
static inline int32_t td_count_shared(const uint32_t *one, const uint32_t *other, int32_t length) {
    int32_t shared = 0;
#pragma GCC unroll 3
    for (int32_t i = 0; i < TD_PATH_STRIDE; i++)
        shared += (one[i] == other[i]) & (i < length);
    return shared;
}

/* Neither may have been dropped. */
static inline uint32_t td_common_key(const GArray *paths, const TdTally *tally, TdLeaf a,
                                     TdLeaf b) {
    const uint32_t *one = &g_array_index(paths, uint32_t, a.path);
    const uint32_t *other = &g_array_index(paths, uint32_t, b.path);
    int32_t last = (int32_t)MIN(one[0], other[0]), at = 1;
    for (int32_t shared = TD_PATH_STRIDE; shared == TD_PATH_STRIDE; at += shared)
        shared = td_count_shared(one + at, other + at, last - at);
    uint32_t above = one[at - 1], nearer = MIN(one[at], other[at]);
    bool one_chain = td_key_at(tally, one[at])->chain == td_key_at(tally, other[at])->chain;
    return one_chain ? nearer : above;
}
