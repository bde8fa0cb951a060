/* Correcting a row removes counts that its entering windows brought from other code. They belong to
 * the short rows beside it, which have no windows within to be corrected by. Calibration spreads
 * them over the entering windows that were left uncorrected, so that the rows add up to the whole.
 */
#pragma once

#include "metrics/estimate/counts.h"

/* Sets `row->shifts` from the keys of a flat tally. `windows` are all those of the core's groups.
 */
void td_calibrate(TdRowSums *row, TdTally *tally, double windows);
