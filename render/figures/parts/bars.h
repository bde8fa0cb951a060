/* A chart of labelled, stacked bars on one axis, with columns of text to their right. */
#pragma once

#include "render/figures/parts/stack.h"

enum {
    TD_BAR_COLUMNS = 3
};

typedef enum {
    TD_BAR_PLAIN,
    TD_BAR_STRONG,  /* a whole, set apart */
    TD_BAR_HEADING, /* a name alone, over the members that follow */
    TD_BAR_MEMBER,
} TdBarKind;

typedef struct {
    TdBarKind kind;
    const char *name;
    TdMarks marks;
    const TdValue *values; /* NULL for an empty bar */
    TdActivity activity;   /* a waiting bar shows that, and no breakdown */
    double time;           /* on the chart's time axis; NAN to leave it out */
    const char *cells[TD_BAR_COLUMNS];
    const double *activities; /* percent of its time in each; NULL if all is useful */
} TdBar;

typedef struct {
    const TdQuantity *nodes;
    size_t n_nodes; /* with none, the bars show time */
    int level;
    const char *name_heading;
    const char *headings[TD_BAR_COLUMNS]; /* NULL for those not used */
    const char *time_title;
    const char *axis_title; /* for the nodes, or NULL for their unit */
    GArray *bars;           /* of TdBar */
    bool absolute;          /* each bar is as long as its time, which its nodes divide */
} TdBarChart;

void td_draw_bars(TdSheet *sheet, const TdBarChart *chart);
