/* The stage that sums: adds each named window to the profile. */
#pragma once

#include "profile/load/address_sums.h"
#include "profile/load/queue.h"
#include "profile/memory/summing.h"
#include "profile/parallel/tick_lengths.h"

typedef struct TdAccumulator TdAccumulator;

/* Borrows `profile`, whose tallies must be there. They and its totals are this stage's alone until
 * it has finished. The other arguments may be NULL; it takes `memory`. */
TdAccumulator *td_accumulator_new(TdProfile *profile, TdAddressSums *addresses,
                                  TdMemorySums *memory, TdTickLengths *ticks);

TdMessageHandler td_accumulator_handle;

/* Completes the totals and tallies, and frees the accumulator. */
void td_accumulator_finish(TdAccumulator *accumulator);
