/* Rates for keys whose runs are too short to hold both ends of a window. Where such keys take turns
 * regularly, each kind of window is a known mixture, and least squares undoes the mixing. */
#pragma once

#include "metrics/estimate/evidence.h"

/* One of a series' heaviest keys. */
typedef struct {
    uint32_t key;
    TdEvidence evidence;
    double *rates; /* as in TdRates */
    double *own;   /* for each event; NULL unless it was solved for */
    double error;  /* their variance, as a difference in the sense of evidence.h */
    double hazard; /* more variance, for any estimate, if its loop may be a resonance */
} TdPeer;

/* Sets `own`, `error` and `hazard` in those of `peers` that it can. */
void td_unmix(const TdTally *tally, const TdRates *rates, TdPeer *peers, size_t n_peers);
