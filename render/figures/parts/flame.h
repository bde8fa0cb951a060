/* Draws flame graphs, whatever their colours mean. */
#pragma once

#include "render/figures/parts/stack.h"
#include "render/figures/parts/tiles.h"

typedef struct {
    TdPaint paint;
    TdMarks marks;
    const char *suffix;    /* follows the name where there is room; or NULL */
    const char *details;   /* for the hover title; or NULL */
    const TdValue *values; /* to fill the frame with; or NULL */
} TdLook;

typedef struct {
    const TdCore *core;
    GArray *tiles;
    TdLook *looks; /* for each tile; those of frames and of the root are the caller's to set */
    TdStack *fill; /* needed if any look has values */
} TdFlame;

/* Fails if the core has no call tree to draw. */
bool td_check_frames(const TdCore *core, GError **error);

/* `node` is as in TdTileOptions. */
void td_flame_init(TdFlame *flame, const TdSheet *sheet, const TdCore *core, int node);
void td_flame_deinit(TdFlame *flame);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TdFlame, td_flame_deinit)

/* Whether tile `index` is a frame or the root. */
bool td_flame_has_row(const TdFlame *flame, size_t index);

/* Its place in the call tree. In an inverted graph, that of a leaf whose time it holds. */
const TdFrame *td_flame_frame(const TdFlame *flame, size_t index);

/* The figures that such a tile is coloured by. In an inverted graph they are those of the function
 * at its base, whose time it is. */
const TdRow *td_flame_row(const TdFlame *flame, const TdSheet *sheet, size_t index);

/* Adds to `key` what the looks' marks and the flame's own signs mean, and draws both. */
void td_draw_flame_with_key(TdSheet *sheet, const TdFlame *flame, GArray *key);
