/* The top-down hierarchy as an indented tree, with a bar for each node. */
#pragma once

#include "render/figures/parts/stack.h"

/* One row's values. Several are drawn one under another at each node. */
typedef struct {
    const char *label; /* NULL if it is the only series */
    const TdValue *values;
    const char *const *changes; /* for each node, or NULL */
    TdMarks marks;
    int bound; /* or -1 */
} TdSeriesOfNodes;

typedef struct {
    const char *root; /* what the tree is of */
    const TdQuantity *nodes;
    size_t n_nodes;
    const TdSeriesOfNodes *series;
    size_t n_series;
} TdOutline;

/* Shows the levels that --level asks for, else three (two for several series), and all the way to
 * each bottleneck. */
void td_draw_outline(TdSheet *sheet, const TdOutline *outline);
