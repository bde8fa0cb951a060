/* Which weighted sum of a key's kinds of window gives its own rates, and how far to trust it. */
#pragma once

#include "metrics/estimate/habits.h"

typedef struct {
    TdByKind weights;
    TdByKind doubt; /* gives one standard deviation of error in the direction of the correction */
    double unseen;  /* the variance of error in other directions, relative to each event's scale */
} TdCorrection;

/* Whether the key has windows of the kinds that a line needs. */
bool td_has_edges(const TdEvidence *evidence);

/* The key must have sound windows. */
TdCorrection td_correct(const TdHabits *habits, const TdEvidence *evidence, bool has_callees);

/* The plain rates, with the error that blending may leave in them. */
TdCorrection td_leave_plain(const TdEvidence *evidence);

/* The variance of all the error that it leaves, noise included. */
double td_correction_error(const TdCorrection *correction, const TdEvidence *evidence);
