/* The frames of a flame graph that are wide enough to draw, and where each goes. */
#pragma once

#include "metrics/report.h"

typedef enum {
    TD_BLOCK_ROOT,
    TD_BLOCK_FRAME,
    TD_BLOCK_NARROW, /* siblings that are each too narrow to draw */
    TD_BLOCK_FOLDED, /* a run of frames that pass nearly all their time on */
} TdBlockKind;

typedef struct {
    TdBlockKind kind;
    uint32_t function; /* of a frame */
    uint32_t frame;    /* in the call tree; when inverted, one of the leaves that it stands for */
    uint32_t count;    /* frames that a narrow or folded block stands for */
    uint32_t depth;
    double x, width; /* fractions of the root's width */
    double weight;   /* its time */
    bool cut;        /* deeper blocks were left out */
} TdBlock;

typedef struct {
    bool inverted;
    int node;           /* widths are the slots lost to it; -1 for time */
    double least_width; /* a fraction */
    uint32_t most_rows;
} TdBlockOptions;

/* An array of TdBlock, in which each is followed by its descendants. It has the root alone if
 * nothing has any width. */
GArray *td_flame_blocks(const TdCore *core, const TdBlockOptions *options);
