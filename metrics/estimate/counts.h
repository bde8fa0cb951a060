/* A row's counts, corrected for blending, with the parts of their error. */
#pragma once

#include "metrics/estimate/evidence.h"

/* One event in one row. */
typedef struct {
    TdMethod method;
    double count;    /* on the scale of the row's plain totals */
    double samples;  /* of its series, that the count rests on */
    double measured; /* the part of the row's time that lies in its series' windows within */

    /* Errors that events share, as standard deviations with a sign. */
    double residuals[TD_N_BLOCKS]; /* each block's part */
    double blocks;                 /* how many equal blocks those are worth */
    double doubt;                  /* about the size of the correction */

    /* Errors of its own, as variances. */
    double sparse;  /* what so few samples cannot show */
    double unseen;  /* blending that no rate shows */
    double poisson; /* where it samples itself: all its noise, were samples independent */
} TdCount;

typedef struct TdCounter TdCounter;

/* Borrows its arguments. `owns` tells the events of the core at hand, and `weighs` those that
 * measure its time. With `raw` the counts are plain,
 * and their distance from the corrected ones is part of their error. */
TdCounter *td_counter_new(TdTally *tally, const bool *owns, const bool *weighs, bool raw);
void td_counter_free(TdCounter *counter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdCounter, td_counter_free)

/* One for each event, valid until the next call. */
const TdCount *td_counter_count(TdCounter *counter, const uint32_t *keys, size_t n_keys);
