/* A core's rows and frames in a part of the run. The run has a few steps of equal length, and a
 * range is any number of neighbouring ones. Its figures come from the estimator and the verdict
 * that the whole run's do. */
#pragma once

#include "metrics/report.h"
#include "profile/slices.h"

typedef struct TdTimeRanges TdTimeRanges;

/* Of steps, from `first` up to but not including `end`. */
typedef struct {
    size_t first, end;
} TdTimeRange;

typedef enum {
    TD_RANGES_KNOWN,
    TD_RANGES_NO_SAMPLES,    /* the input is counts */
    TD_RANGES_OTHER_ROWS,    /* see td_rows_have_steps() */
    TD_RANGES_SAVED_PROFILE, /* is among the inputs */
} TdRangeSupport;

/* For a core that has a timeline. */
TdRangeSupport td_range_support(const TdReport *report, const TdCore *core);

/* They must be known. Borrows `core`. */
TdTimeRanges *td_time_ranges_new(const TdCore *core);
void td_time_ranges_free(TdTimeRanges *ranges);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdTimeRanges, td_time_ranges_free)

/* Up to the last that has samples. */
size_t td_count_steps(const TdTimeRanges *ranges);
double td_step_seconds(const TdTimeRanges *ranges);

typedef struct {
    uint64_t in[TD_N_STEPS];
} TdStepWeights;

uint64_t td_weight_in_range(const TdStepWeights *weights, TdTimeRange range);

/* `row` is one of td_core_row()'s, or else the core's `total` or `useful`. Frames have their
 * callees. A row that these make lasts until the next is made. It has no name, and its share is of
 * the whole run. */
TdStepWeights td_row_steps(TdTimeRanges *ranges, const TdRow *row);
TdStepWeights td_frame_steps(TdTimeRanges *ranges, uint32_t frame);
const TdRow *td_row_in_range(TdTimeRanges *ranges, const TdRow *row, TdTimeRange range);
const TdRow *td_frame_in_range(TdTimeRanges *ranges, uint32_t frame, TdTimeRange range);
