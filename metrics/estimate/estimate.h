/* From a tally's sums to values with 95% intervals. docs/accuracy.md derives each step.
 *
 * A window is what a `:S` group counted between two samples. perf gives all of it to the row where
 * it ended. A window that also began in that row is "within" it, and likelier to hold only its
 * code.
 *
 *   counts.c       estimates a row's counts from its windows
 *   mixing.c       decides how far to rely on the windows within, and how much other code is left
 *   calibration.c  makes corrected rows add up to the whole again
 *   resonance.c    detects loops that fool mixing.c by keeping step with the period
 *   margins.c      turns each source of error into a margin
 *   estimate.c     combines the margins, and names the largest as the row's quality */
#pragma once

#include "metrics/engine/binding.h"
#include "profile/profile.h"

/* A row with fewer samples is thin, however narrow its intervals. */
enum {
    TD_FEWEST_SAMPLES = 30
};

typedef struct TdEstimator TdEstimator;

/* Whether a row's figures are sound, and else the chief cause. */
typedef enum {
    TD_QUALITY_OK,
    TD_QUALITY_THIN,          /* too few samples */
    TD_QUALITY_BLENDED,       /* windows or skid mix it with other code */
    TD_QUALITY_IN_STEP,       /* it may be part of a loop that keeps step with the period */
    TD_QUALITY_SHORT_TASKS,   /* tasks ended or moved with counts that no sample holds */
    TD_QUALITY_THROTTLED,     /* the kernel paused sampling */
    TD_QUALITY_LOST,          /* the kernel dropped records, or a counter was reset */
    TD_QUALITY_MULTIPLEXED,   /* events took turns, and nothing tells how long each ran */
    TD_QUALITY_NOT_COUNTED,   /* part of level 1 counted nothing */
    TD_QUALITY_BROKEN_STACKS, /* with its callees, it may have more time than stacks show */
    TD_N_QUALITIES,
} TdQuality;

typedef struct {
    double value; /* NAN where the counts cannot give it */
    double low, high;
    double clearance; /* how far it must be from a threshold or a rival to support a verdict */
} TdInterval;

/* Borrows its arguments; `tally` is one of the profile's. With `raw`, values are perf's: every
 * window, sound or not, goes to the key where it ended. */
TdEstimator *td_estimator_new(const TdProfile *profile, TdTally *tally, TdBinding *binding,
                              bool raw);
void td_estimator_free(TdEstimator *estimator);

/* Writes an unclamped interval for each of the binding's quantities, for the row made of `keys`
 * and everything below them. No key may lie below another. */
TdQuality td_estimate(TdEstimator *estimator, const uint32_t *keys, size_t n_keys,
                      TdInterval *intervals);
