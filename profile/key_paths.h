/* A tally's keys as the labels that lead to them, so that sums can move between tallies of
 * different shapes. Not for tallies of stacks. */
#pragma once

#include "profile/tally/tally.h"

/* Writes the labels at and above `key` by their dimensions, and TD_NONE for the other dimensions.
 * Gives whether the key is at the tally's last level. */
bool td_tally_path(const TdTally *tally, uint32_t key, uint32_t labels[TD_N_DIMENSIONS]);

/* The key with such labels, made if new. It lies above the first level whose label is TD_NONE. */
uint32_t td_tally_follow(TdTally *tally, const uint32_t labels[TD_N_DIMENSIONS]);
