/* How samples move in and out of a key, and how its edges differ from its inside. */
#pragma once

#include "metrics/estimate/evidence.h"

typedef struct {
    double exits;    /* windows that cross its border in one direction */
    double stay;     /* the chance that a sample in the key follows another */
    double far_stay; /* the same at TD_FAR_LAG */
    double chance;   /* its share of time in the parts of the program where it runs */
    double chance_noise;
    bool local;         /* that share is well above its share of the whole */
    double persistence; /* the part of its time in windows with no switch; negative in rhythms */
    double persistence_noise;

    double contrast;  /* between its edges and its inside; or its surroundings, if it has none */
    double asymmetry; /* how far its neighbours are from being a fair sample of its surroundings */
    double edge_scatter; /* among single windows at its edges */
} TdPattern;

/* The mean of entering and leaving windows. */
#define TD_EDGE_WEIGHTS ((TdByKind){{[TD_ENTERING] = 0.5, [TD_LEAVING] = 0.5}})

/* The variance among edge windows to expect, until blocks show it. */
#define TD_USUAL_EDGE_SCATTER 0.2

/* The key must have entering and leaving windows. */
TdPattern td_read_pattern(const TdEvidence *evidence);

/* Where the next function is never the last one again, a frequent key stays by chance less often
 * than its share says, or more. This moves its persistence that far towards the `usual` one. */
double td_likely_persistence(const TdPattern *pattern, double persistence, double usual);

/* The most of a window within that could be other keys' time, given the switches that samples show.
 */
double td_most_foreign(const TdPattern *pattern);
