/* A loop whose length nearly divides the period is "in step": each sample lands a little further
 * along it than the last. The samples then seem to show long runs in each function, though every
 * window holds the whole loop. Only the counts tell the two apart: with real runs, the windows that
 * cross a row's edge differ from those within. */
#pragma once

#include "metrics/estimate/mixing.h"

/* Whether the row's counts change at its edges by no more than such a loop would explain. */
bool td_may_be_in_step(const TdRowSums *row, const TdWindowMixing *mixing);
