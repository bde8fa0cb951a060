#include "render/figures/parts/outline.h"

#include "render/common/numbers.h"

#include <math.h>

enum {
    PATH_BAND = 0xfff3d6,
    AXIS_STEP = 20,
};

typedef struct {
    TdSheet *sheet;
    const TdOutline *outline;
    double indent, line_height;
    double label_x, value_end, change_end;
    TdAxis axis;
    double *middles; /* the height of each node's title; 0 for those not shown */
    double *bottoms; /* where the branches to its children begin */
    double root_bottom;
} Layout;

static bool on_path(const TdOutline *outline, int node) {
    for (size_t i = 0; i < outline->n_series; i++)
        if (td_lies_under(outline->nodes, outline->series[i].bound, node))
            return true;
    return false;
}

static bool shows(const Layout *layout, size_t node) {
    const TdQuantity *quantity = &layout->outline->nodes[node];
    const TdRenderOptions *options = layout->sheet->options;
    bool known = false;
    for (size_t i = 0; i < layout->outline->n_series; i++)
        known |= !isnan(layout->outline->series[i].values[node].value);
    return known && (td_level_shows(quantity, options, layout->outline->n_series > 1 ? 2 : 3) ||
                     (!options->level && on_path(layout->outline, quantity->parent)));
}

static double title_x(const Layout *layout, int node) {
    int steps = node < 0 ? 0 : 1 + td_depth_of(layout->outline->nodes, (size_t)node);
    return layout->sheet->left + steps * layout->indent + 2;
}

static void place_columns(Layout *layout) {
    TdSheet *sheet = layout->sheet;
    const TdOutline *outline = layout->outline;
    double largest = 1, titles = 0, labels = 0, changes = 0, width = td_sheet_width(sheet);
    for (size_t i = 0; i < outline->n_nodes; i++) {
        if (!shows(layout, i))
            continue;
        const char *title = td_sheet_title(sheet, &outline->nodes[i]);
        titles = MAX(titles, title_x(layout, (int)i) + td_text_width(sheet->strong, title));
        for (size_t j = 0; j < outline->n_series; j++) {
            const TdSeriesOfNodes *series = &outline->series[j];
            largest = fmax(largest, fmax(series->values[i].value, series->values[i].high));
            if (series->label)
                labels = MAX(labels, td_text_width(TD_SMALL, series->label) + 12);
            if (series->changes)
                changes = MAX(changes, td_text_width(TD_SMALL, series->changes[i]) + 4);
        }
    }
    layout->change_end = sheet->right - 2;
    layout->value_end = layout->change_end - changes - 4;
    double bars_end = layout->value_end - td_text_width(sheet->strong, "100.0") - 4;
    labels = MIN(labels, width * 0.18);
    layout->label_x = MIN(titles + 5, bars_end - labels - width * (labels > 0 ? 0.12 : 0.22));
    layout->axis = (TdAxis){layout->label_x + labels, bars_end - layout->label_x - labels,
                            MIN(ceil(largest / AXIS_STEP) * AXIS_STEP, 100)};
}

static void draw_bar(const Layout *layout, size_t node, const TdSeriesOfNodes *series,
                     double middle) {
    TdSheet *sheet = layout->sheet;
    const TdQuantity *nodes = layout->outline->nodes;
    TdValue value = series->values[node];
    double height = layout->line_height - 3;
    TdRect rect = {layout->axis.x, middle - height / 2,
                   td_axis_x(&layout->axis, value.value) - layout->axis.x, height};
    TdPaint ground = td_paint_node(sheet, rect, nodes, node, series->marks,
                                   td_describe_value(sheet, &nodes[node], value));
    if (td_has_interval(value) && !sheet->options->no_whiskers)
        td_paint_whisker(sheet, td_axis_x(&layout->axis, value.low),
                         td_axis_x(&layout->axis, value.high), middle,
                         value.high > layout->axis.end, ground);
}

static void draw_series(const Layout *layout, size_t node, const TdSeriesOfNodes *series) {
    TdSheet *sheet = layout->sheet;
    double middle = sheet->y + layout->line_height / 2;
    bool leads = td_lies_under(layout->outline->nodes, series->bound, (int)node);
    if (series->label)
        td_scene_text(sheet->scene, td_pen(TD_SMALL, TD_MUTED), layout->label_x, middle,
                      td_sheet_name(sheet, TD_SMALL, series->label, series->marks,
                                    layout->axis.x - layout->label_x - 2));
    TdValue value = series->values[node];
    if (isnan(value.value))
        return;
    draw_bar(layout, node, series, middle);
    TdFont font = leads ? sheet->strong : sheet->body;
    TdNumber number =
        fabs(value.value) < 999 ? td_fixed(value.value, 1) : td_magnitude(value.value, false);
    td_scene_text(sheet->scene, (TdPen){font, TD_INK, TD_ALIGN_RIGHT}, layout->value_end, middle,
                  number.text);
    if (value.flagged && !series->marks)
        td_scene_text(sheet->scene, td_pen(font, TD_INK), layout->value_end, middle,
                      td_sheet_marked(sheet, "", 1U << TD_MARK_FLAGGED));
    if (series->changes)
        td_scene_text(sheet->scene, (TdPen){TD_SMALL, TD_MUTED, TD_ALIGN_RIGHT}, layout->change_end,
                      middle, series->changes[node]);
}

static void draw_node(Layout *layout, size_t node) {
    TdSheet *sheet = layout->sheet;
    const TdOutline *outline = layout->outline;
    const TdQuantity *quantity = &outline->nodes[node];
    bool path = on_path(outline, (int)node);
    TdPen pen = td_pen(path ? sheet->strong : sheet->body, TD_INK);
    double x = title_x(layout, (int)node), room = layout->label_x - x - 3;
    const char *title = td_sheet_title(sheet, quantity);
    if (room <= 5 * pen.font.size) /* too narrow to wrap in */
        title = td_sheet_cut(sheet, pen.font, title, room);

    double gap = (quantity->parent < 0 ? 3 : 0) + (outline->n_series > 1 ? 2 : 0);
    double inset = (layout->line_height - pen.font.size * TD_LEADING) / 2;
    double top = sheet->y + gap, title_height = td_wrapped_height(pen.font, room, title);
    double bottom =
        top + MAX((double)outline->n_series * layout->line_height, title_height + 2 * inset);
    if (path)
        td_scene_box(sheet->scene, (TdRect){x - 2, top, sheet->right - x + 2, bottom - top},
                     PATH_BAND, NULL);
    td_draw_gridlines(sheet, &layout->axis, sheet->y, bottom);
    td_sheet_wrap(sheet, pen, x, top + inset, room, title);
    layout->middles[node] = top + layout->line_height / 2;
    for (size_t i = 0; i < outline->n_series; i++) {
        sheet->y = top + (double)i * layout->line_height;
        draw_series(layout, node, &outline->series[i]);
    }
    sheet->y = bottom;
    layout->bottoms[node] = top + title_height + inset;
}

static void draw_branches(const Layout *layout, bool path) {
    const TdOutline *outline = layout->outline;
    for (size_t i = 0; i < outline->n_nodes; i++) {
        int parent = outline->nodes[i].parent;
        if (layout->middles[i] == 0 || on_path(outline, (int)i) != path)
            continue;
        double width = path ? 1.3 : 0.5, x = title_x(layout, parent) + 1.5, y = layout->middles[i];
        double from = parent < 0 || layout->middles[parent] == 0 ? layout->root_bottom
                                                                 : layout->bottoms[parent];
        TdColour colour = path ? TD_INK : TD_TIME_COLOUR;
        td_scene_line(layout->sheet->scene, (TdLine){x, from, x, y + width / 2}, colour, width);
        td_scene_line(layout->sheet->scene, (TdLine){x, y, title_x(layout, (int)i) - 2, y}, colour,
                      width);
        if (path)
            td_sheet_note(layout->sheet, "The heavy line leads to the bottleneck.");
    }
}

void td_draw_outline(TdSheet *sheet, const TdOutline *outline) {
    g_autofree double *middles = g_new0(double, outline->n_nodes);
    g_autofree double *bottoms = g_new0(double, outline->n_nodes);
    Layout layout = {.sheet = sheet,
                     .outline = outline,
                     .indent = sheet->narrow ? 7 : 12,
                     .line_height = sheet->narrow || outline->n_series > 1 ? 10 : 12,
                     .middles = middles,
                     .bottoms = bottoms};
    TdMarks all = 0, marks = outline->n_series == 1 ? outline->series[0].marks : 0;
    for (size_t i = 0; outline->n_nodes > 0 && i < outline->n_series; i++)
        all |= outline->series[i].marks;
    g_autoptr(GArray) key = td_key_new();
    td_key_add_doubts(key, sheet, sheet->options->bare ? all : 0);
    td_draw_key(sheet, key);
    td_sheet_paragraph(
        sheet, sheet->strong, TD_INK,
        td_sheet_name(sheet, sheet->strong, outline->root, marks, td_sheet_width(sheet) - 1));
    td_scene_hover(sheet->scene, outline->root);
    if (outline->n_nodes == 0)
        return;
    layout.root_bottom = sheet->y;
    place_columns(&layout);
    for (size_t i = 0; i < outline->n_nodes; i++)
        if (shows(&layout, i))
            draw_node(&layout, i);
    draw_branches(&layout, false);
    draw_branches(&layout, true);
    td_draw_axis(sheet, &layout.axis, td_unit_title(outline->nodes[0].unit));
}
