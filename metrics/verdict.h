/* From a row's values to its bottleneck. docs/reading.md gives the rules. */
#pragma once

#include "metrics/report.h"

/* Sets the row's values from unclamped `intervals`, with their flags, and its verdict. Its quality
 * must be set. */
void td_judge(TdBinding *binding, const TdInterval *intervals, TdRow *row);

/* Whether the row's nodes are impossible by more than sampling noise explains. */
bool td_is_mismeasured(const TdBindingInfo *info, const TdRow *row);
