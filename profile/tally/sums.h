/* What a tally sums, for the estimator. docs/accuracy.md says what each sum is for.
 *
 * A cell is the words of one key in one block of time. It holds each series in turn. A `:S` group
 * has every class of window and one more word; any other series has the first class alone. */
#pragma once

#include "profile/tally/tally.h"

enum {
    TD_N_BLOCKS = 32,               /* stretches of the stream are dealt out among these in turn */
    TD_UNSOUND_BLOCK = TD_N_BLOCKS, /* one more, whose first class holds the unsound windows */
    TD_FAR_LAG = 4,
};

/* Each class is the number of windows, and then the sum of each event. */
typedef enum {
    TD_WINDOWS_ENDING,    /* ended in the key */
    TD_WINDOWS_STARTING,  /* began in it */
    TD_WINDOWS_WITHIN,    /* did both */
    TD_WINDOWS_LATER,     /* ended TD_FAR_LAG samples after one in it */
    TD_WINDOWS_RETURNING, /* entered it, right after one that left; only right over all blocks */
    TD_N_CLASSES,
} TdWindowClass;

typedef struct {
    size_t n_series;
    size_t n_events;
    TdSeries *series;
    size_t *offsets; /* where each series begins in a cell, and then where the last one ends */
    size_t width;    /* of a cell, in words */
} TdCellLayout;

/* Where a class stands among its series' words. */
static inline size_t td_class_offset(const TdSeries *series, TdWindowClass class) {
    return (size_t) class * (series->n_events + 1U);
}

/* The last word counts the later windows that ended in the key again. */
static inline size_t td_far_matches_offset(const TdSeries *series) {
    return td_class_offset(series, TD_N_CLASSES);
}

const TdCellLayout *td_tally_layout(const TdTally *tally);

/* Adds the cells of `key`, and of the keys below it, to `cells`: one for each of the TD_N_BLOCKS +
 * 1 blocks. A loaded tally may hold sums that contradict each other. */
void td_tally_gather(TdTally *tally, uint32_t key, uint64_t *cells);

/* How many windows of `:S` groups began in one key and ended in another. They are counted only
 * while both keys are frequent, and only for the first few thousand such pairs of a recording. */
uint64_t td_tally_moves(const TdTally *tally, uint32_t from, uint32_t to);

/* How many windows of all series ended in or below `key`. */
uint64_t td_tally_samples(TdTally *tally, uint32_t key);
bool td_tally_is_leaf(const TdTally *tally, uint32_t key);
