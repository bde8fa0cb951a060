#include "render/figures/parts/grid.h"

#include "render/common/numbers.h"

#include <math.h>

enum {
    GAP = 7,
    INDENT = 7,
    SWATCH_ROOM = TD_SWATCH + 3,
};

typedef struct {
    const char *heading;
    TdAlign align;
    int spareness;
    TdCell *cells;
    double width;
} Column;

struct TdGrid {
    const char *name_heading;
    size_t n_rows;
    const char **names;
    TdMarks *marks;
    int *indents;
    GArray *columns;
};

static void column_clear(void *column) {
    g_free(((Column *)column)->cells);
}

static Column *column_at(const TdGrid *grid, size_t index) {
    return &g_array_index(grid->columns, Column, index);
}

TdGrid *td_grid_new(const char *name_heading, size_t n_rows) {
    TdGrid *grid = g_new(TdGrid, 1);
    *grid = (TdGrid){name_heading,
                     n_rows,
                     g_new0(const char *, n_rows),
                     g_new0(TdMarks, n_rows),
                     g_new0(int, n_rows),
                     g_array_new(false, false, sizeof(Column))};
    g_array_set_clear_func(grid->columns, column_clear);
    return grid;
}

void td_grid_free(TdGrid *grid) {
    g_free(grid->names);
    g_free(grid->marks);
    g_free(grid->indents);
    g_array_unref(grid->columns);
    g_free(grid);
}

void td_grid_name(TdGrid *grid, size_t row, const char *name, TdMarks marks, int indent) {
    grid->names[row] = name;
    grid->marks[row] = marks;
    grid->indents[row] = indent * INDENT;
}

TdCell *td_grid_column(TdGrid *grid, const char *heading, TdAlign align, int spareness) {
    Column column = {heading, align, spareness, g_new0(TdCell, grid->n_rows), 0};
    g_array_append_val(grid->columns, column);
    return column.cells;
}

TdCell td_value_cell(TdSheet *sheet, const TdQuantity *quantities, size_t index, TdValue value,
                     TdMarks marks) {
    if (isnan(value.value))
        return (TdCell){.text = "–", .muted = true};
    bool flagged = value.flagged && !marks;
    sheet->marks |= (TdMarks)flagged << TD_MARK_FLAGGED;
    return (TdCell){.text = td_scene_printf(sheet->scene, "%s%s",
                                            td_in_unit(value.value, quantities[index].unit).text,
                                            flagged ? td_mark_symbol(TD_MARK_FLAGGED) : ""),
                    .strong = flagged,
                    .muted = marks != 0,
                    .tinted = flagged,
                    .paint = td_node_paint(sheet, quantities, index)};
}

const char *td_quantity_heading(TdSheet *sheet, const TdQuantity *quantities, size_t index) {
    const TdQuantity *quantity = &quantities[index];
    const char *title = td_sheet_title(sheet, quantity), *unit = td_unit_words(quantity->unit);
    bool understood = !*unit || (quantity->level > 0 && quantity->unit == quantities->unit);
    return understood ? title : td_scene_printf(sheet->scene, "%s (%s)", title, unit);
}

static TdFont cell_font(const TdCell *cell) {
    return cell->strong ? TD_SMALL_BOLD : TD_SMALL;
}

/* A mark after a number hangs in the gap, so that digits stay in line. */
static double overhang(const TdCell *cell) {
    const char *end = cell->text + strspn(cell->text, "+-0123456789.");
    bool marked = g_str_equal(end + strspn(end, " "), td_mark_symbol(TD_MARK_INSIGNIFICANT)) ||
                  g_str_equal(end, td_mark_symbol(TD_MARK_FLAGGED));
    return marked && end > cell->text ? td_text_width(cell_font(cell), end) : 0;
}

/* Headings may take two lines. */
static double heading_width(const char *heading) {
    double whole = td_text_width(TD_SMALL_BOLD, heading), best = whole;
    for (const char *space = heading; (space = strchr(space, ' ')); space++) {
        if (space[1] == '%')
            continue;
        double rest = td_text_width(TD_SMALL_BOLD, space + 1);
        best = MIN(best, MAX(rest, whole - td_text_width(TD_SMALL_BOLD, space)));
    }
    return best + 0.01;
}

static void measure_column(const TdGrid *grid, Column *column, double most) {
    double width = heading_width(column->heading);
    for (size_t row = 0; row < grid->n_rows; row++) {
        const TdCell *cell = &column->cells[row];
        if (cell->text)
            width = MAX(width, td_text_width(cell_font(cell), cell->text) - overhang(cell) +
                                   (cell->keyed ? SWATCH_ROOM : 0));
    }
    column->width = MIN(width, most);
}

static double columns_width(const TdGrid *grid, size_t first, size_t end) {
    double width = 0;
    for (size_t i = first; i < end; i++)
        width += GAP + column_at(grid, i)->width;
    return width;
}

/* The least spareness above `floor`, or G_MAXINT. */
static int next_spareness(const TdGrid *grid, int floor) {
    int next = G_MAXINT;
    for (guint i = 0; i < grid->columns->len; i++)
        if (column_at(grid, i)->spareness > floor)
            next = MIN(next, column_at(grid, i)->spareness);
    return next;
}

static void drop_spare_columns(TdGrid *grid, double room) {
    for (int spareness = 0; spareness < G_MAXINT; spareness = next_spareness(grid, spareness)) {
        double width = 0;
        for (guint i = 0; i < grid->columns->len; i++)
            width += column_at(grid, i)->spareness == spareness ? columns_width(grid, i, i + 1) : 0;
        if (spareness == 0 || width <= room) {
            room -= width;
            continue;
        }
        for (guint i = grid->columns->len; i-- > 0;)
            if (column_at(grid, i)->spareness == spareness)
                g_array_remove_index(grid->columns, i);
    }
}

static void draw_cell(TdSheet *sheet, const Column *column, const TdCell *cell, TdRect rect) {
    if (!cell->text)
        return;
    double middle = rect.y + rect.height / 2, hang = overhang(cell);
    TdPen pen = {cell_font(cell), cell->muted ? TD_MUTED : TD_INK, column->align};
    if (cell->keyed) {
        td_paint_swatch(sheet, rect.x, middle, cell->paint);
        rect.x += SWATCH_ROOM;
        rect.width -= SWATCH_ROOM;
    }
    const char *text = td_sheet_cut(sheet, pen.font, cell->text, rect.width + hang);
    double x = column->align == TD_ALIGN_RIGHT ? rect.x + rect.width + hang : rect.x;
    if (cell->tinted) {
        double width = td_text_width(pen.font, text) + 4;
        td_scene_box(sheet->scene, (TdRect){x + 1.5 - width, middle - 4.3, width, 8.8},
                     td_colour_mix(cell->paint.fill, TD_WHITE, 0.7), NULL);
    }
    td_scene_text(sheet->scene, pen, x, middle, text);
}

static void draw_heading(TdSheet *sheet, const char *heading, TdAlign align, double x, double width,
                         double bottom) {
    td_sheet_wrap(sheet, (TdPen){TD_SMALL_BOLD, TD_INK, align},
                  align == TD_ALIGN_RIGHT ? x + width : x,
                  bottom - td_wrapped_height(TD_SMALL_BOLD, width, heading), width, heading);
}

/* The columns from `first` to `end`, spread over `room`, after the names. */
static void draw_band(TdSheet *sheet, const TdGrid *grid, size_t first, size_t end,
                      double name_width, double room) {
    double pitch = sheet->narrow ? 10 : 11.5;
    double spare = (room - columns_width(grid, first, end)) / (double)(end - first);
    double gap = GAP + (first > 0 ? MIN(spare, GAP) : spare);
    double height = td_wrapped_height(TD_SMALL_BOLD, name_width, grid->name_heading);
    for (size_t i = first; i < end; i++)
        height = MAX(height, td_wrapped_height(TD_SMALL_BOLD, column_at(grid, i)->width,
                                               column_at(grid, i)->heading));
    double top = sheet->y + height + 2;
    draw_heading(sheet, grid->name_heading, TD_ALIGN_LEFT, sheet->left, name_width, top - 2);
    for (size_t row = 0; row < grid->n_rows; row++) {
        sheet->y = top + (double)row * pitch;
        td_sheet_rule(sheet, row ? 0xe9ebee : TD_INK, row ? 0.4 : 0.5);
        td_scene_text(sheet->scene, td_pen(TD_SMALL, TD_INK), sheet->left + grid->indents[row],
                      sheet->y + pitch / 2, grid->names[row]);
    }
    double x = sheet->left + name_width;
    for (size_t i = first; i < end; i++) {
        const Column *column = column_at(grid, i);
        x += gap;
        draw_heading(sheet, column->heading, column->align, x, column->width, top - 2);
        for (size_t row = 0; row < grid->n_rows; row++)
            draw_cell(sheet, column, &column->cells[row],
                      (TdRect){x, top + (double)row * pitch, column->width, pitch});
        x += column->width;
    }
    sheet->y = top + (double)grid->n_rows * pitch;
    td_sheet_rule(sheet, TD_INK, 0.5);
}

void td_draw_grid(TdSheet *sheet, TdGrid *grid) {
    double width = td_sheet_width(sheet) - (GAP - 1), indent = 0;
    double wanted = td_text_width(TD_SMALL_BOLD, grid->name_heading);
    for (size_t row = 0; row < grid->n_rows; row++) {
        indent = MAX(indent, grid->indents[row]);
        wanted = MAX(wanted, td_text_width(TD_SMALL, grid->names[row]) + 10);
    }
    wanted += indent;
    for (size_t i = 0; i < grid->columns->len; i++)
        measure_column(grid, column_at(grid, i), MIN(width * 0.45 - GAP, 120));

    double least = MIN(wanted, width * (sheet->narrow ? 0.4 : 0.26));
    drop_spare_columns(grid, width - least);
    double name_width = CLAMP(width - columns_width(grid, 0, grid->columns->len), least, wanted);
    td_sheet_names(sheet, TD_SMALL, grid->names, grid->marks, grid->n_rows, name_width - indent);

    double room = width - name_width;
    for (size_t first = 0, end = 1; first < grid->columns->len; first = end++) {
        while (end < grid->columns->len && columns_width(grid, first, end + 1) <= room + 1e-6)
            end++;
        sheet->y += first ? 6 : 0;
        draw_band(sheet, grid, first, end, name_width, room);
    }
}
