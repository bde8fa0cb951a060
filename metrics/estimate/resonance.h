/* A loop that nearly divides the period makes samples creep through it. They seem to show long
 * runs, but every window holds the whole loop. Only the counts tell the two apart: real runs change
 * them at their edges. */
#pragma once

#include "metrics/estimate/mixing.h"

/* Whether the row's counts change at its edges by no more than such a loop would explain. */
bool td_may_be_in_step(const TdRowSums *row, const TdWindowMixing *mixing);
