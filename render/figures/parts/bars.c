#include "render/figures/parts/bars.h"

#include "render/common/parallel_words.h"

#include <math.h>

enum {
    COLUMN_GAP = 6,
    MEMBER_INDENT = 6,
    GAUGE_WIDTH = 40,
    LEAST_BAR_WIDTH = 56,
    LEAST_PART = 1, /* in percent; less is rounding */
};

#define TIME_PAINT ((TdPaint){TD_TIME_COLOUR, TD_HATCH_NONE})
#define REST_PAINT ((TdPaint){0xe9ebee, TD_HATCH_NONE})

typedef struct {
    TdSheet *sheet;
    const TdBarChart *chart;
    const TdBar *bars;
    size_t n_bars;
    TdStack stack;
    const char **names; /* shortened */
    double name_width;
    TdAxis axis;
    TdAxis gauge; /* small bars for time, beside the first column; no width where there are none */
    size_t n_columns;
    double column_ends[TD_BAR_COLUMNS];
    double bar_height; /* without its whiskers */
    bool timed;        /* the axis is that of time */
} Layout;

static TdFont font_of(const Layout *layout, const TdBar *bar) {
    return bar->kind == TD_BAR_STRONG || bar->kind == TD_BAR_HEADING ? layout->sheet->strong
                                                                     : layout->sheet->body;
}

static double indent_of(const TdBar *bar) {
    return bar->kind == TD_BAR_MEMBER ? MEMBER_INDENT : 0;
}

static double column_width(const Layout *layout, size_t column) {
    double width = td_text_width(TD_SMALL, layout->chart->headings[column]);
    for (size_t i = 0; i < layout->n_bars; i++) {
        const TdBar *bar = &layout->bars[i];
        if (bar->cells[column])
            width = MAX(width, td_text_width(font_of(layout, bar), bar->cells[column]));
    }
    return width;
}

static void measure_names(Layout *layout) {
    TdSheet *sheet = layout->sheet;
    double widest = td_text_width(TD_SMALL, layout->chart->name_heading), marks = 0;
    for (size_t i = 0; i < layout->n_bars; i++) {
        const TdBar *bar = &layout->bars[i];
        TdFont font = font_of(layout, bar);
        marks = MAX(marks, td_text_width(font, td_sheet_marked(sheet, " ", bar->marks)));
        if (bar->kind != TD_BAR_HEADING)
            widest = MAX(widest, indent_of(bar) + td_text_width(font, bar->name));
    }
    double part = layout->stack.n_lanes == 0 ? 0.5 : sheet->narrow ? 0.36 : 0.3;
    layout->name_width = MIN(widest + marks, td_sheet_width(sheet) * part);
}

/* Names of one kind share a font and a width, and are told apart from each other. */
static void shorten_names(Layout *layout, TdBarKind kind) {
    g_autofree const char **names = g_new(const char *, layout->n_bars);
    g_autofree TdMarks *marks = g_new(TdMarks, layout->n_bars);
    size_t count = 0;
    for (size_t i = 0; i < layout->n_bars; i++)
        if (layout->bars[i].kind == kind) {
            names[count] = layout->bars[i].name;
            marks[count++] = layout->bars[i].marks;
        }
    TdBar sample = {.kind = kind};
    double width = kind == TD_BAR_HEADING ? td_sheet_width(layout->sheet) : layout->name_width;
    td_sheet_names(layout->sheet, font_of(layout, &sample), names, marks, count,
                   width - indent_of(&sample));
    for (size_t i = 0, taken = 0; i < layout->n_bars && taken < count; i++)
        if (layout->bars[i].kind == kind)
            layout->names[i] = names[taken++];
}

/* Later columns give way to the bars where there is no room for both. */
static void place_columns(Layout *layout) {
    TdSheet *sheet = layout->sheet;
    double longest = 0;
    bool timed = layout->timed;
    for (size_t i = 0; i < layout->n_bars; i++) {
        const TdBar *bar = &layout->bars[i];
        longest = fmax(longest, bar->time);
        /* On an axis of time, the interval of a share would pass for that of the time. */
        if (bar->values && bar->activity == TD_USEFUL)
            td_stack_make_room(&layout->stack, bar->values, bar->marks,
                               !timed && !sheet->options->no_whiskers);
    }
    double gauge = !timed && !sheet->narrow && longest > 0 ? GAUGE_WIDTH : 0;
    double left = sheet->left + layout->name_width + 4, room = sheet->right - left, used = 0;
    for (size_t i = 0; i < TD_BAR_COLUMNS && layout->chart->headings[i]; i++) {
        double width = COLUMN_GAP + column_width(layout, i);
        if (room - used - width < MAX(LEAST_BAR_WIDTH, room / 2))
            break;
        layout->column_ends[layout->n_columns++] = used + width;
        used += width + (i == 0 && gauge > 0 ? gauge + 4 : 0);
    }

    for (size_t i = 0; i < layout->n_columns; i++)
        layout->column_ends[i] += sheet->right - used;
    layout->axis = (TdAxis){left, room - used, timed ? fmax(longest, 1e-9) : layout->stack.extent};
    layout->gauge = (TdAxis){layout->column_ends[0] + 4, layout->n_columns ? gauge : 0, longest};
}

static double gap_before(const Layout *layout, size_t index) {
    TdBarKind kind = layout->bars[index].kind;
    if (index == 0)
        return 0;
    TdBarKind previous = layout->bars[index - 1].kind;
    if (kind == TD_BAR_MEMBER)
        return previous == TD_BAR_HEADING ? 0 : 1.5;
    return kind != TD_BAR_PLAIN || previous != TD_BAR_PLAIN ? 6 : layout->sheet->narrow ? 2 : 3;
}

static double height_of(const Layout *layout, const TdBar *bar) {
    return bar->kind == TD_BAR_HEADING
               ? layout->sheet->body.size + 3
               : layout->bar_height + td_stack_whisker_height(&layout->stack);
}

static void draw_headings(const Layout *layout) {
    TdSheet *sheet = layout->sheet;
    td_scene_text(sheet->scene, td_pen(TD_SMALL, TD_MUTED), sheet->left, sheet->y + 4,
                  td_sheet_cut(sheet, TD_SMALL, layout->chart->name_heading, layout->name_width));
    for (size_t i = 0; i < layout->n_columns; i++)
        td_scene_text(sheet->scene, (TdPen){TD_SMALL, TD_MUTED, TD_ALIGN_RIGHT},
                      layout->column_ends[i], sheet->y + 4, layout->chart->headings[i]);
    sheet->y += 10;
}

static double waiting_percent(const TdBar *bar, TdActivity activity) {
    return bar->activities && bar->activities[activity] >= LEAST_PART ? bar->activities[activity]
                                                                      : 0;
}

/* Useful time, and after it each kind of waiting. */
static void draw_time(TdSheet *sheet, const TdAxis *axis, const TdBar *bar, double top,
                      double height) {
    if (!(axis->width > 0 && bar->time > 0))
        return;
    double whole = td_axis_x(axis, bar->time) - axis->x, useful = whole;
    for (TdActivity activity = TD_N_ACTIVITIES - 1; activity != TD_USEFUL; activity--) {
        double width = whole * waiting_percent(bar, activity) / 100;
        useful -= width;
        td_paint_box(sheet, (TdRect){axis->x + useful, top, width, height},
                     td_activity_paint(sheet, activity), bar->name);
    }
    td_paint_box(sheet, (TdRect){axis->x, top, useful, height}, TIME_PAINT, bar->name);
}

static void draw_waiting(const Layout *layout, const TdBar *bar, TdRect rect) {
    TdSheet *sheet = layout->sheet;
    TdPaint paint = td_activity_paint(sheet, bar->activity);
    const char *title = td_time_parts[bar->activity].title;
    rect.width = td_axis_x(&layout->axis, layout->timed ? bar->time : 100) - rect.x;
    td_paint_box(sheet, rect, paint, td_scene_printf(sheet->scene, "%s\n%s", bar->name, title));
    td_paint_label(sheet, rect.x + 3, rect.y + rect.height / 2, paint,
                   td_sheet_cut(sheet, TD_SMALL, title, rect.width - 6));
}

static double stacked_percent(TdStack *stack, const TdBar *bar) {
    const GArray *segments = td_stack_split(stack, bar->values);
    return segments->len ? g_array_index(segments, TdSegment, segments->len - 1).end : 0;
}

/* Some CPUs have nodes for stalls alone, but on an axis of time a bar must reach its end. */
static bool has_rest(Layout *layout, const TdBar *bar) {
    return layout->timed && bar->values && bar->activity == TD_USEFUL &&
           (layout->stack.apart || stacked_percent(&layout->stack, bar) < 100 - LEAST_PART);
}

/* On an axis of time, a waiting bar may have no room for its label. */
static void draw_key(Layout *layout) {
    bool waits[TD_N_ACTIVITIES] = {false}, any_waits = false, any_rest = false;
    for (const TdBar *bar = layout->bars; bar < layout->bars + layout->n_bars; bar++) {
        for (TdActivity activity = TD_IN_OPENMP; activity < TD_N_ACTIVITIES; activity++) {
            waits[activity] |= layout->stack.n_lanes == 0
                                   ? waiting_percent(bar, activity) > 0
                                   : layout->timed && bar->activity == activity;
            any_waits |= waits[activity];
        }
        any_rest |= layout->stack.n_lanes > 0 && has_rest(layout, bar);
    }
    g_autoptr(GArray) key = td_key_new();
    if (any_waits && layout->stack.n_lanes == 0)
        td_key_add(key, NULL, TD_USEFUL_WORK, TIME_PAINT);
    td_key_add_nodes(key, layout->sheet, td_time_parts, TD_N_ACTIVITIES, waits);
    if (any_rest)
        td_key_add(key, NULL, "In no category", REST_PAINT);
    td_stack_draw_key(&layout->stack, layout->sheet, key);
}

static void draw_nodes(Layout *layout, const TdBar *bar, TdRect rect) {
    TdStack *stack = &layout->stack;
    if (layout->timed) {
        rect.width = td_axis_x(&layout->axis, bar->time) - rect.x;
        if (has_rest(layout, bar))
            td_paint_box(layout->sheet, rect, REST_PAINT, bar->name);
        /* Nodes that add up to more than the whole must not make the time look longer. */
        stack->extent = MAX(stacked_percent(stack, bar), 100);
        stack->amount = bar->time;
    }
    td_stack_draw(stack, layout->sheet, rect, bar->values, bar->marks, bar->name,
                  TD_STACK_NUMBERED);
}

static void draw_bar(Layout *layout, size_t index) {
    TdSheet *sheet = layout->sheet;
    const TdBar *bar = &layout->bars[index];
    TdRect rect = {layout->axis.x, sheet->y, layout->axis.width, height_of(layout, bar)};
    double height = bar->kind == TD_BAR_HEADING ? rect.height : layout->bar_height;
    double middle = rect.y + height / 2;
    TdFont font = font_of(layout, bar);
    if (td_scene_text(sheet->scene, td_pen(font, TD_INK), sheet->left + indent_of(bar), middle,
                      layout->names[index]) > 0)
        td_scene_hover(sheet->scene, bar->name);
    if (bar->kind == TD_BAR_HEADING)
        return;

    td_draw_gridlines(sheet, &layout->axis, rect.y - MIN(gap_before(layout, index), 3),
                      rect.y + rect.height + 1);
    if (layout->stack.n_lanes == 0)
        draw_time(sheet, &layout->axis, bar, rect.y, rect.height);
    else if (bar->activity != TD_USEFUL)
        draw_waiting(layout, bar, (TdRect){rect.x, rect.y, rect.width, height});
    else if (bar->values)
        draw_nodes(layout, bar, rect);
    for (size_t i = 0; i < layout->n_columns; i++)
        if (bar->cells[i])
            td_scene_text(sheet->scene, (TdPen){font, TD_INK, TD_ALIGN_RIGHT},
                          layout->column_ends[i], middle, bar->cells[i]);
    draw_time(sheet, &layout->gauge, bar, middle - 2, 4);
}

void td_draw_bars(TdSheet *sheet, const TdBarChart *chart) {
    g_autofree const char **names = g_new0(const char *, chart->bars->len);
    Layout layout = {.sheet = sheet,
                     .chart = chart,
                     .bars = (const TdBar *)chart->bars->data,
                     .n_bars = chart->bars->len,
                     .names = names};
    td_stack_init(&layout.stack, chart->nodes, chart->n_nodes, chart->level);
    layout.timed = layout.stack.n_lanes == 0 || chart->absolute;
    measure_names(&layout);
    for (TdBarKind kind = TD_BAR_PLAIN; kind <= TD_BAR_MEMBER; kind++)
        shorten_names(&layout, kind);
    place_columns(&layout);
    double usual = (sheet->narrow ? 10 : 12) - (layout.stack.whisker_rows > 0);
    layout.bar_height = MAX(usual, 8.0 * (double)layout.stack.n_lanes);

    draw_key(&layout);
    draw_headings(&layout);
    for (size_t i = 0; i < layout.n_bars; i++) {
        sheet->y += gap_before(&layout, i);
        draw_bar(&layout, i);
        sheet->y += height_of(&layout, &layout.bars[i]);
    }
    td_draw_axis(sheet, &layout.axis,
                 chart->axis_title ? chart->axis_title
                 : layout.timed    ? chart->time_title
                                   : td_unit_title(layout.stack.unit));
    td_stack_deinit(&layout.stack);
}
