/* What a series' heaviest keys have in common: one key's windows seldom tell how its run lengths
 * are distributed, but all together do. */
#pragma once

#include "metrics/estimate/hazards.h"
#include "metrics/estimate/line.h"

enum {
    TD_N_SHAPES = 24
};

typedef struct {
    double shapes[TD_N_SHAPES]; /* how likely each distribution of run lengths is */
    double asymmetry;           /* large where functions follow each other in a fixed order */
    TdNorms norms;
} TdHabits;

/* Every key must have entering and leaving windows. */
TdHabits td_learn_habits(const TdEvidence *evidence, size_t n_keys);

/* A key's line for each shape. */
void td_fit_shapes(const TdHabits *habits, const TdEvidence *evidence, const TdPattern *pattern,
                   TdLine *lines);

/* Turns a log likelihood for each shape into probabilities. */
void td_normalise_shapes(double *shapes);
