/* The frames of a flame graph that are wide enough to draw, and where each goes. */
#pragma once

#include "metrics/report.h"

typedef enum {
    TD_TILE_ROOT,
    TD_TILE_FRAME,
    TD_TILE_NARROW, /* siblings that are each too narrow to draw */
    TD_TILE_FOLDED, /* a run of frames that pass nearly all their time on */
} TdTileKind;

typedef struct {
    TdTileKind kind;
    uint32_t function; /* of a frame */
    uint32_t frame;    /* in the call tree; when inverted, one of the leaves that it stands for */
    uint32_t count;    /* frames that a narrow or folded tile stands for */
    uint32_t depth;
    double x, width; /* fractions of the root's width */
    double weight;   /* its time */
    bool cut;        /* deeper tiles were left out */
} TdTile;

typedef struct {
    bool inverted;
    int node;           /* widths are the slots lost to it; -1 for time */
    double least_width; /* a fraction */
    uint32_t most_rows;
} TdTileOptions;

/* An array of TdTile, in which each is followed by its descendants. It has the root alone if
 * nothing has any width. */
GArray *td_flame_tiles(const TdCore *core, const TdTileOptions *options);
