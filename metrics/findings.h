/* The few rows that deserve attention first. */
#pragma once

#include "metrics/report.h"

enum {
    TD_MOST_FINDINGS = 3
};

typedef struct {
    const TdRow *row;  /* the core's total if no one row deserves it */
    bool with_callees; /* the row is a caller that stands for its blended callees */
    size_t node;       /* the bottleneck */
} TdFinding;

typedef struct {
    size_t count;
    TdFinding items[TD_MOST_FINDINGS]; /* the most costly first */
} TdFindings;

/* Lazy, as td_core_row() is. */
TdFindings td_core_findings(const TdCore *core);
