/* From a row's values to its bottleneck. docs/reading.md gives the rules. */
#pragma once

#include "metrics/report.h"

/* Sets the row's values from unclamped `intervals`, with their flags and, if the intervals can be
 * `trusted`, the verdict that they support. Its quality and samples must be set. */
void td_judge(TdBinding *binding, const TdInterval *intervals, bool trusted, TdRow *row);
