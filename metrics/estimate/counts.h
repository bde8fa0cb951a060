/* One row's sums, and the event counts that they stand for. profile/tally/sums.h defines cells,
 * blocks and classes. A series' clock is its event that measures time, and ticks are its counts. */
#pragma once

#include "metrics/engine/binding.h"
#include "profile/profile.h"
#include "profile/tally/sums.h"

/* What each step of an estimate works on. */
typedef struct {
    const TdProfile *profile;
    TdBinding *binding;
    const TdBindingInfo *info;
    const TdCellLayout *layout;
    uint32_t *clocks; /* for each series: the word of a class that measures time */
    double *whole;    /* each quantity's value in the whole run */
    double *shifts;   /* for each event: what calibration.h adds per tick of an entering window */

    /* The row at hand. */
    size_t n_keys;
    uint64_t *blocks; /* a cell for each block, and then one of the unsound windows */
    uint64_t *sound;  /* the sum of the blocks */
    uint64_t *plain;  /* that and the unsound cell */
    double trust;     /* from 0 to 1: the weight of the estimate from the windows within */
    double *counts;   /* for each event */
    double *values;   /* for each quantity */

    /* Room to evaluate a variant of the row. */
    uint64_t *other_cell;
    double *other_counts, *other_values;
} TdRowSums;

void td_row_sums_init(TdRowSums *row, const TdProfile *profile, const TdCellLayout *layout,
                      TdBinding *binding);
void td_row_sums_deinit(TdRowSums *row);

/* Makes `keys`, with all below them, the row at hand. It has no counts or values yet. */
void td_row_sums_gather(TdRowSums *row, TdTally *tally, const uint32_t *keys, size_t n_keys);

static inline const uint64_t *td_block(const TdRowSums *row, size_t block) {
    return row->blocks + block * row->layout->width;
}

/* Where one class of one series stands in a cell: its number of windows, and then its counts. */
static inline size_t td_class_at(const TdRowSums *row, size_t series, TdWindowClass class) {
    return row->layout->offsets[series] + td_class_offset(&row->layout->series[series], class);
}

/* The time in one class of one series, by its clock. */
static inline double td_ticks(const TdRowSums *row, const uint64_t *cell, size_t series,
                              TdWindowClass class) {
    return (double)cell[td_class_at(row, series, class) + row->clocks[series]];
}

/* Whether the series is of the core at hand, and is sampled in that way. */
static inline bool td_uses_series(const TdRowSums *row, size_t series, TdMethod method) {
    const TdSeries *own = &row->layout->series[series];
    return own->method == method && !own->aside && row->info->owns[own->first_event];
}

/* The samples in `cell` of the series that the core samples in that way. */
double td_count_samples(const TdRowSums *row, const uint64_t *cell, TdMethod method);

/* Scales `cell`, a part of the row, up to the whole row. Writes its counts and their values. */
void td_evaluate_like(const TdRowSums *row, const uint64_t *cell, double trust, double *counts,
                      double *values);
