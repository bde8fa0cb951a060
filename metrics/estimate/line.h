/* A window's rates are its surroundings' plus a difference, times the key's part of the window. The
 * windows within, at the edges and later thus lie on a line, which reaches the key's own rates
 * where its part is the whole. */
#pragma once

#include "metrics/estimate/pattern.h"

typedef struct {
    TdByKind weights; /* give the key's own rates */
    TdByKind slope;   /* gives their difference from its surroundings */
    double doubt;     /* the variance of error along the slope */
    double unseen;    /* and in directions that no rate shows */
    double
        edge_misfit; /* how far edges lie off the line through the other two, beyond their error */
    double log_likelihood;

    double foreign; /* the part of a window within that is other keys' time */
    double impure;  /* how many windows within hold any */
    /* Mixing makes windows within vary: by this much from the key's own difference, and by this
     * factor times the variance among the functions around. */
    double own_scatter, scatter_factor;
} TdLine;

/* `ends` is the part of a window with a switch that belongs to the runs at its two ends.
 * `asymmetry` is the variance by which edge and later windows may lie off the line. */
TdLine td_fit_line(const TdEvidence *evidence, const TdPattern *pattern, double ends,
                   double asymmetry);

/* The log likelihood that windows scatter as `observed` where mixing alone gives `predicted`, with
 * `impure` windows behind it, and `noise` in the log of their ratio. More scatter is always
 * possible, since a function's own behaviour may vary. */
double td_scatter_likelihood(double predicted, double observed, double impure, double noise);
