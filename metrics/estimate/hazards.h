/* Ways in which a key's windows can look sound to the line, and not be. Each hazard is the variance
 * of the error that it may hide, as a difference in the sense of evidence.h. */
#pragma once

#include "metrics/estimate/pattern.h"

/* What is usual among a series' heaviest keys. */
typedef struct {
    double persistence;   /* of those that are not local */
    double activity;      /* of those that switch often */
    double lasting_share; /* of all time, in those of them whose runs seem to last for windows */
    double brief_share;   /* of all time, in keys that are light or show no runs */
} TdNorms;

/* Whether the key is left for other work often enough for resonance to be a likely cause. */
bool td_switches_often(const TdEvidence *evidence, const TdPattern *pattern);

/* How much, at least, rates change when samples move in and out of the key. */
double td_activity(const TdEvidence *evidence, const TdPattern *pattern);

/* From 0 to 1: whether the key's runs are too short for either samples or rates to show them. */
double td_brevity(const TdEvidence *evidence, const TdPattern *pattern, const TdNorms *norms);

/* Whether the key and its neighbours take short turns in a rhythm. Samples may then creep backwards
 * through it, and the line would point the wrong way. */
bool td_beats(const TdEvidence *evidence, const TdPattern *pattern, const TdNorms *norms);

/* A loop that almost divides the sampling period makes samples creep through it. They seem to show
 * long runs, but every window holds the whole loop, so the rates hardly change. */
double td_resonance_hazard(const TdEvidence *evidence, const TdPattern *pattern,
                           const TdNorms *norms);

/* Runs too short for samples to show may be of any length. */
double td_brevity_hazard(const TdEvidence *evidence, const TdPattern *pattern,
                         const TdNorms *norms);

/* A key may go through stages in each run, as a caller does, and windows within see less of the
 * first and last. In a function, that shows as an `edge_misfit` or as asymmetry, unless a fixed
 * order of neighbours explains those. */
double td_stages_hazard(const TdEvidence *evidence, const TdPattern *pattern, double edge_misfit,
                        bool has_callees);

/* A function with long runs may keep calling a short one, which is then in all its windows. */
double td_callee_hazard(const TdEvidence *evidence, const TdPattern *pattern, const TdNorms *norms);
