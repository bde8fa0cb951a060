/* From a tally's sums to values with 95% intervals, corrected for blending. docs/accuracy.md gives
 * the method. */
#pragma once

#include "metrics/engine/binding.h"
#include "profile/tally/tally.h"

typedef struct TdEstimator TdEstimator;

typedef enum {
    TD_QUALITY_OK,
    TD_QUALITY_THIN,    /* too few samples */
    TD_QUALITY_BLENDED, /* its windows are shared with its neighbours beyond repair */
} TdQuality;

typedef struct {
    double value; /* NAN where the counts cannot give it */
    double low, high;
} TdInterval;

/* Borrows `tally` and `binding`. With `raw`, values are perf's: every window, sound or not, goes
 * to the key where it ended, and the intervals and quality allow for what that gets wrong. */
TdEstimator *td_estimator_new(TdTally *tally, TdBinding *binding, bool raw);
void td_estimator_free(TdEstimator *estimator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdEstimator, td_estimator_free)

/* Writes an unclamped interval for each of the binding's quantities, for the row made of `keys`
 * and everything below them. No key may lie below another. */
TdQuality td_estimate(TdEstimator *estimator, const uint32_t *keys, size_t n_keys,
                      TdInterval *intervals);
