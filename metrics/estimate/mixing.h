/* How much of a row's counts may be other code's, judged by where successive samples fell. */
#pragma once

#include "metrics/estimate/counts.h"

/* Shares are from 0 to 1. */
typedef struct {
    double samples;
    double share;   /* of all the samples */
    double stay;    /* the share of its windows that are within */
    double edges;   /* the windows that entered it, or those that left it if they are more */
    double trust;   /* the weight to give the estimate from the windows within */
    double foreign; /* the share of other code that may be left in the result */
} TdWindowMixing;

/* For the core's `:S` groups together, which have so many `windows` in the whole recording. */
TdWindowMixing td_window_mixing(const TdRowSums *row, double windows);

/* For the events that sample themselves: the share of the row's samples that may have been caused
 * by other code. */
double td_skid_mixing(const TdRowSums *row);
