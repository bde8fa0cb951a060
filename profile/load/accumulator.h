/* The receiving end of the queue: names each location once, and adds each window to the profile. */
#pragma once

#include "profile/load/load.h"
#include "profile/load/queue.h"

typedef struct TdAccumulator TdAccumulator;

/* Borrows its arguments, and gives `profile` the parts that `options` ask for. The profile's
 * labels, tallies, timeline and totals are the accumulator's alone until it has finished. */
TdAccumulator *td_accumulator_new(TdProfile *profile, const TdLoadOptions *options,
                                  const TdFilter *filter);

TdMessageHandler td_accumulator_handle;

/* Drops the parts that no sample could fill, and frees the accumulator. */
void td_accumulator_finish(TdAccumulator *accumulator);
