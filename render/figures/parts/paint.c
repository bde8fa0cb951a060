#include "render/figures/parts/paint.h"

#include "render/common/parallel_words.h"

#include <math.h>

#define HATCH_PITCH 3.0
#define DARKEST_GREYS 0x303030

static const TdHatch hatches[TD_N_PATTERNS] = {
    [TD_PATTERN_RISING] = TD_HATCH_RISING,
    [TD_PATTERN_FALLING] = TD_HATCH_FALLING,
    [TD_PATTERN_UPRIGHT] = TD_HATCH_UPRIGHT,
    [TD_PATTERN_LEVEL] = TD_HATCH_LEVEL,
};

TdPaint td_swatch_paint(const TdSheet *sheet, TdSwatch swatch) {
    TdPaint paint = {swatch.colour, TD_HATCH_NONE};
    if (!sheet->scene->grey)
        return paint;
    paint.hatch = hatches[swatch.pattern];
    /* Dark lines on a light ground print better than the reverse. The darkest colours stay dark,
     * since lightened they would pass for the others that have their hatching. */
    if (paint.hatch != TD_HATCH_NONE && td_colour_grey(paint.fill) > DARKEST_GREYS)
        paint.fill = td_colour_mix(paint.fill, TD_WHITE, 0.5);
    /* Faint and solid both lack hatching, so their greys must differ. */
    if (swatch.pattern == TD_PATTERN_FAINT)
        paint.fill = 0xc4c4c4;
    return paint;
}

TdPaint td_node_paint(const TdSheet *sheet, const TdQuantity *nodes, size_t node) {
    return td_swatch_paint(sheet, (TdSwatch){td_node_colour(nodes, node), nodes[node].pattern});
}

TdPaint td_activity_paint(const TdSheet *sheet, TdActivity activity) {
    return td_node_paint(sheet, td_time_parts, activity);
}

TdPaint td_doubted_paint(TdPaint paint, TdMarks marks) {
    if (!marks)
        return paint;
    return (TdPaint){td_colour_mix(paint.fill, TD_WHITE, 0.7),
                     marks == 1U << TD_QUALITY_THIN ? TD_HATCH_DOTS : TD_HATCH_CROSS};
}

/* Patterns are anchored to the scene, so that they run on from one box to the next. */
static double first_at(double start, double pitch) {
    return ceil(start / pitch) * pitch;
}

static int count_in(double start, double length, double pitch) {
    return (int)ceil((start + length - first_at(start, pitch)) / pitch);
}

/* `slope` is 1 for lines that fall to the right and -1 for those that rise. */
static void hatch_slanted(TdScene *scene, TdRect rect, double slope, TdColour ink, double width) {
    double pitch = HATCH_PITCH * G_SQRT2, top = rect.y, bottom = rect.y + rect.height;
    double start = rect.x - MAX(slope * top, slope * bottom);
    for (int i = 0; i < count_in(start, rect.width + rect.height, pitch); i++) {
        double offset = first_at(start, pitch) + i * pitch; /* x = offset + slope * y */
        double x1 = MAX(rect.x, offset + MIN(slope * top, slope * bottom));
        double x2 = MIN(rect.x + rect.width, offset + MAX(slope * top, slope * bottom));
        if (x2 - x1 > 0.1)
            td_scene_line(scene, (TdLine){x1, slope * (x1 - offset), x2, slope * (x2 - offset)},
                          ink, width);
    }
}

static void hatch_straight(TdScene *scene, TdRect rect, bool upright, TdColour ink) {
    double start = upright ? rect.x : rect.y, length = upright ? rect.width : rect.height;
    for (int i = 0; i < count_in(start, length, HATCH_PITCH); i++) {
        double at = first_at(start, HATCH_PITCH) + i * HATCH_PITCH;
        TdLine line = upright ? (TdLine){at, rect.y, at, rect.y + rect.height}
                              : (TdLine){rect.x, at, rect.x + rect.width, at};
        td_scene_line(scene, line, ink, 0.5);
    }
}

/* Centred in the box, so that even the narrowest gets some. */
static void hatch_dots(TdScene *scene, TdRect rect, TdColour ink) {
    int columns = MAX((int)(rect.width / HATCH_PITCH), 1);
    int rows = MAX((int)lround(rect.height / HATCH_PITCH), 1);
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++) {
            double x = rect.x + (column + 0.5) * rect.width / columns;
            double y = rect.y + (row + 0.5) * rect.height / rows;
            td_scene_line(scene, (TdLine){x - 0.3, y, x + 0.3, y}, ink, 0.6);
        }
}

void td_paint_box(TdSheet *sheet, TdRect rect, TdPaint paint, const char *hover) {
    TdScene *scene = sheet->scene;
    if (!(rect.width > 0 && rect.height > 0))
        return;
    td_scene_box(scene, rect, paint.fill, hover);
    TdColour ink = td_colour_is_dark(paint.fill) ? TD_WHITE : 0x44484e;
    switch (paint.hatch) {
    case TD_HATCH_NONE:
        break;
    case TD_HATCH_RISING:
    case TD_HATCH_FALLING:
        hatch_slanted(scene, rect, paint.hatch == TD_HATCH_RISING ? -1 : 1, ink, 0.45);
        break;
    case TD_HATCH_UPRIGHT:
    case TD_HATCH_LEVEL:
        hatch_straight(scene, rect, paint.hatch == TD_HATCH_UPRIGHT, ink);
        break;
    case TD_HATCH_DOTS:
        hatch_dots(scene, rect, TD_TIME_COLOUR);
        break;
    case TD_HATCH_CROSS:
        hatch_slanted(scene, rect, 1, TD_TIME_COLOUR, 0.3);
        hatch_slanted(scene, rect, -1, TD_TIME_COLOUR, 0.3);
        break;
    }
}

void td_paint_outline(TdSheet *sheet, TdRect rect, TdColour colour, double width) {
    double left = rect.x, right = rect.x + rect.width, top = rect.y, bottom = rect.y + rect.height;
    TdLine sides[] = {{left, top, right, top},
                      {right, top, right, bottom},
                      {right, bottom, left, bottom},
                      {left, bottom, left, top}};
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++)
        td_scene_line(sheet->scene, sides[i], colour, width);
}

void td_paint_swatch(TdSheet *sheet, double x, double middle, TdPaint paint) {
    TdRect rect = {x, middle - TD_SWATCH / 2.0, TD_SWATCH, TD_SWATCH};
    td_paint_box(sheet, rect, paint, NULL);
    if (sheet->scene->grey)
        td_paint_outline(sheet, rect, TD_INK, 0.3);
}

TdPaint td_paint_node(TdSheet *sheet, TdRect rect, const TdQuantity *nodes, size_t node,
                      TdMarks marks, const char *hover) {
    TdPaint paint = td_doubted_paint(td_node_paint(sheet, nodes, node), marks);
    if (nodes[node].stacks || nodes[node].level == 1) {
        td_paint_box(sheet, rect, paint, hover);
        if (sheet->scene->grey)
            td_paint_outline(sheet, rect, TD_INK, 0.3);
        return paint;
    }
    bool in_cycles = nodes[node].unit != nodes->unit;
    TdPaint inside = {in_cycles ? TD_WHITE : td_colour_mix(paint.fill, TD_WHITE, 0.6),
                      TD_HATCH_NONE};
    td_scene_box(sheet->scene, rect, inside.fill, hover);
    td_paint_outline(sheet, rect, td_colour_mix(paint.fill, TD_INK, 0.15), 0.9);
    td_sheet_note(
        sheet, in_cycles ? "Hollow boxes are in % of cycles, and need not add up to their parent."
                         : "Framed, tinted boxes overlap, and need not add up to their parent.");
    return inside;
}

void td_paint_label(TdSheet *sheet, double x, double middle, TdPaint paint, const char *text) {
    if (paint.hatch != TD_HATCH_NONE && *text) {
        TdRect clearing = {x - 1, middle - 3.4, td_text_width(TD_SMALL, text) + 2, 7.3};
        paint.fill = sheet->scene->grey ? TD_WHITE : paint.fill;
        td_scene_box(sheet->scene, clearing, paint.fill, NULL);
    }
    TdColour colour = td_colour_is_dark(paint.fill) ? TD_WHITE : 0x000000;
    td_scene_text(sheet->scene, td_pen(TD_SMALL, colour), x, middle, text);
}

void td_paint_whisker(TdSheet *sheet, double low, double high, double middle, bool open,
                      TdPaint ground) {
    TdLine lines[] = {{low, middle, high, middle},
                      {low, middle - TD_WHISKER_CAP, low, middle + TD_WHISKER_CAP},
                      {high, middle - TD_WHISKER_CAP, high, middle + TD_WHISKER_CAP}};
    size_t n_lines = open ? 2 : 3;
    /* Caps that touch would print as a blot. */
    if (high - low < 1) {
        lines[0] = (TdLine){(low + high) / 2, lines[1].y1, (low + high) / 2, lines[1].y2};
        n_lines = 1;
    }
    bool haloed = ground.hatch != TD_HATCH_NONE || td_colour_is_dark(ground.fill);
    for (size_t i = 0; haloed && i < n_lines; i++)
        td_scene_line(sheet->scene, lines[i], td_colour_mix(ground.fill, TD_WHITE, 0.6), 1.2);
    for (size_t i = 0; i < n_lines; i++)
        td_scene_line(sheet->scene, lines[i], TD_INK, 0.45);
    td_sheet_note(sheet, "Whiskers are 95% intervals.");
}
