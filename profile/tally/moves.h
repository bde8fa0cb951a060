/* Deals the samples under some labels out to others, after they were summed.
 *
 * Where k of a cell's n samples move, k/n of each of its other sums goes with them. Totals stay as
 * they are, and each destination gets exactly the samples that it was promised. */
#pragma once

#include "profile/tally/tally.h"

typedef struct TdMoves TdMoves;

TdMoves *td_moves_new(size_t n_series);
void td_moves_free(TdMoves *moves);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdMoves, td_moves_free)

/* From a key to another: up so many levels, and then down through `labels`. */
typedef struct {
    uint32_t n_up, n_down;
    const uint32_t *labels;
} TdRoute;

/* Sends some of a label's samples of one series along `route`, which is copied. A label that has
 * moves must have them for all its samples, also for those that stay. */
void td_moves_add(TdMoves *moves, uint32_t label, TdRoute route, uint32_t series, uint64_t samples);

/* Adds `from` to `into`, which has the same kinds of sum. Keys whose labels have no moves keep
 * their place if `keeps_others`, and are left out otherwise. */
void td_tally_move(TdTally *into, const TdTally *from, const TdMoves *moves, bool keeps_others);
