/* What every writer is told. */
#pragma once

#include "metrics/annotate/annotation.h"
#include "metrics/compare/compare.h"
#include "render/sink.h"

typedef enum {
    TD_CHART_REPORT,
    TD_CHART_BREAKDOWN,
    TD_CHART_FLAME,
    TD_CHART_TREE,
    TD_CHART_TIMELINE,
    TD_CHART_SCALING, /* of a comparison */
    TD_CHART_MEMORY,  /* samples by level */
    TD_CHART_LATENCY, /* their latency by level */
} TdChart;

static inline bool td_chart_is_of_memory(TdChart chart) {
    return chart == TD_CHART_MEMORY || chart == TD_CHART_LATENCY;
}

typedef struct {
    TdChart chart;
    int level;          /* deepest level shown; 0 for the format's default */
    int top;            /* rows shown; 0 for the format's default */
    const char *sort;   /* --sort NODE: rank rows by the slots lost to it; NULL for time */
    const char *weight; /* --weight NODE: flame width, or the node of a differential flame graph */
    const char *function; /* --function NAME: the row of a tree chart; NULL for the program */
    bool fill;            /* --fill: flame frames hold their whole breakdown */
    bool inverted;        /* --inverted: leaves at the base */
    bool icicle;          /* --icicle: the base at the top */
    bool absolute;        /* --absolute: compared bars are as long as their times */
    bool no_changes;      /* --no-changes: compared tables and charts hold values alone */
    char **nodes;         /* --nodes: the ids of the quantities in compared tables, or NULL */

    const char *width; /* as typed, or NULL */
    int dpi;           /* 0 for the default */
    bool grey;
    bool bare; /* a figure leaves its footnotes to its caption */
    bool no_whiskers;
    const char *title; /* or NULL */

    bool sources;                 /* --source: the HTML report may read and hold source lines */
    const TdAnnotation *listings; /* for the HTML report to hold, or NULL */
    int columns;                  /* of the terminal; 0 if the output is not one */
    bool colour;
    TdSink *sink; /* takes the start of a long output; NULL to keep it whole */
} TdRenderOptions;

/* Each format has one of each. They write to `out`, which starts empty. Node names in `options` are
 * known to exist in at least one core. */
typedef bool TdReportWriter(const TdReport *report, const TdRenderOptions *options, GString *out,
                            GError **error);
typedef bool TdComparisonWriter(const TdComparison *comparison, const TdRenderOptions *options,
                                GString *out, GError **error);
/* Some have this too. It is given at least one listing. */
typedef bool TdAnnotationWriter(const TdAnnotation *annotation, const TdRenderOptions *options,
                                GString *out, GError **error);
