/* A figure after layout: boxes, strokes and text in painting order, which every format draws alike.
 * Lengths are in layout units, from the top left corner. */
#pragma once

#include "render/common/palette.h"
#include "render/common/size.h"
#include "render/figures/scene/font.h"

typedef struct {
    double x, y, width, height;
} TdRect;

typedef struct {
    double x1, y1, x2, y2;
} TdLine;

typedef enum {
    TD_ALIGN_LEFT,
    TD_ALIGN_CENTRE,
    TD_ALIGN_RIGHT,
} TdAlign;

typedef struct {
    TdFont font;
    TdColour colour;
    TdAlign align;
} TdPen;

typedef enum {
    TD_ITEM_BOX,
    TD_ITEM_STROKES,
    TD_ITEM_TEXT,
} TdItemKind;

typedef struct {
    TdItemKind kind;
    TdColour colour;
    TdRect rect;       /* of a box, or of the room that text takes */
    const char *hover; /* or NULL */
    union {
        struct {
            const char *string;
            TdFont font;
            TdAlign align;
        } text;
        struct {
            size_t first, count; /* in the scene's lines */
            double width;
        } strokes;
    };
} TdItem;

typedef struct {
    TdSize size;
    double height;
    bool grey;           /* colours turn grey as they are added */
    const char *title;   /* heads a page, and names an SVG */
    const char *caption; /* the footnotes that --bare leaves out, or NULL */
    GArray *items;       /* of TdItem */
    GArray *lines;       /* of TdLine */
    GStringChunk *strings;
} TdScene;

TdScene *td_scene_new(TdSize size, bool grey);
void td_scene_free(TdScene *scene);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdScene, td_scene_free)

/* Strings that last as long as the scene. Each line of them is made printable. */
const char *td_scene_keep(TdScene *scene, const char *text);
const char *td_scene_printf(TdScene *scene, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *td_scene_take(TdScene *scene, char *text); /* frees `text` */

void td_scene_box(TdScene *scene, TdRect rect, TdColour colour, const char *hover);
void td_scene_line(TdScene *scene, TdLine line, TdColour colour, double width);

/* One line of text, centred on the height `middle`. Gives its width. */
double td_scene_text(TdScene *scene, TdPen pen, double x, double middle, const char *text);

/* Gives the item that was added last a hover title. */
void td_scene_hover(TdScene *scene, const char *hover);

/* Where a text item's alignment point lies: as a fraction of its width, and in the scene. */
double td_text_anchor(const TdItem *item);
double td_text_x(const TdItem *item);
double td_text_baseline(const TdItem *item);

/* Each appends one file to `out`. */
typedef bool TdSceneWriter(const TdScene *scene, GString *out, GError **error);
TdSceneWriter td_scene_svg, td_scene_png, td_scene_pdf;
