/* What the correction takes from rows with long runs belongs to the short rows beside them, which
 * cannot be corrected from their own windows. Giving it to them makes the rows add up to the whole.
 */
#pragma once

#include "metrics/estimate/counts.h"

/* Sets `row->shifts` from the keys of a flat tally. `windows` are all those of the core's groups.
 */
void td_calibrate(TdRowSums *row, TdTally *tally, double windows);
