/* The half-widths of 95% intervals, one source of error at a time. Each function adds one for each
 * quantity, around the row's values. */
#pragma once

#include "metrics/estimate/counts.h"

/* From having only so many samples. */
void td_add_noise_margins(const TdRowSums *row, double *margins);

/* From counts that no sample holds: up to `missing` more of each event. */
void td_add_missing_margins(const TdRowSums *row, const double *missing, double *margins);

/* From a `share` of the row's counts being other code's. */
void td_add_mixing_margins(const TdRowSums *row, double share, double *margins);
