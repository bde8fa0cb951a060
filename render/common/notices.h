/* The notices of several runs, each given once. */
#pragma once

#include "metrics/compare/compare.h"

typedef struct {
    const TdNotice *notice;
    char *runs; /* "x1, x2": the labels of those that have it; NULL if it is about no one run */
} TdSharedNotice;

/* An array of TdSharedNotice: those of `own` (which may be NULL), then those of the runs. With
 * `by_code`, the first run's text stands for all that share its code, as "x1; also in x2". */
GArray *td_share_notices(const GPtrArray *own, const TdRun *runs, size_t n_runs, bool by_code);
