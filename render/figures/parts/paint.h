/* How an area is filled: a colour, and hatching wherever colour alone would not do. */
#pragma once

#include "render/figures/parts/sheet.h"

typedef enum {
    TD_HATCH_NONE,
    TD_HATCH_RISING,
    TD_HATCH_FALLING,
    TD_HATCH_UPRIGHT,
    TD_HATCH_LEVEL,
    TD_HATCH_DOTS,  /* only for figures that are not sound */
    TD_HATCH_CROSS, /* likewise */
} TdHatch;

typedef struct {
    TdColour fill;
    TdHatch hatch;
} TdPaint;

#define TD_PLAIN_PAINT ((TdPaint){0xdadde1, TD_HATCH_NONE})
#define TD_PAPER_PAINT ((TdPaint){TD_WHITE, TD_HATCH_NONE})
#define TD_WHISKER_CAP 1.1 /* above its line, and below */

enum {
    TD_TIME_COLOUR = 0x8a939e,
    TD_SWATCH = 7, /* the side of a key's sample */
};

/* In grey, each level-1 node and its descendants share a hatching. */
TdPaint td_swatch_paint(const TdSheet *sheet, TdSwatch swatch);
TdPaint td_node_paint(const TdSheet *sheet, const TdQuantity *nodes, size_t node);
TdPaint td_activity_paint(const TdSheet *sheet, TdActivity activity);

/* For a row with `marks`: `paint` if there are none, else washed out under dots or crosses. */
TdPaint td_doubted_paint(TdPaint paint, TdMarks marks);

void td_paint_box(TdSheet *sheet, TdRect rect, TdPaint paint, const char *hover);
void td_paint_swatch(TdSheet *sheet, double x, double middle, TdPaint paint);
void td_paint_outline(TdSheet *sheet, TdRect rect, TdColour colour, double width);

/* A box for a node on its own. One that is no part of its parent is framed, so that it is not read
 * as one. Gives the paint inside it. */
TdPaint td_paint_node(TdSheet *sheet, TdRect rect, const TdQuantity *nodes, size_t node,
                      TdMarks marks, const char *hover);

/* Small text on `paint`, clear of its hatching. `x` is its left end. */
void td_paint_label(TdSheet *sheet, double x, double middle, TdPaint paint, const char *text);

/* A level line from `low` to `high` that shows against `ground`. Each end has a cap, but an `open`
 * one goes on beyond `high`, and has none there. */
void td_paint_whisker(TdSheet *sheet, double low, double high, double middle, bool open,
                      TdPaint ground);
