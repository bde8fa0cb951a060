#include "render/figures/parts/table.h"

#include "render/document/layout.h"
#include "render/figures/parts/paint.h"

enum {
    GAP_CELLS = 2,
    SWATCH_CELLS = 3,
    MOST_ADDED_GAP = 100,
    FAINT_RULE = 0xe9ebee,
};

#define LINE_HEIGHT (TD_SMALL_SIZE * TD_LEADING)

/* A table's layout is in cells as wide as a digit. */
static double cell_width(void) {
    return td_text_width(TD_SMALL, "0");
}

/* Headings and flagged values are bold. */
static double measure_words(const char *text, G_GNUC_UNUSED void *data) {
    return td_text_width(TD_SMALL_BOLD, text) / cell_width();
}

static double measure_names(const char *text, G_GNUC_UNUSED void *data) {
    return td_text_width(TD_SMALL, text) / cell_width();
}

/* Marks hang after it, so that digits stay in line. */
static void draw_number(TdSheet *sheet, const TdCell *cell, TdPen pen, double end, double middle,
                        const char *text, const char *marks) {
    if (cell->tone == TD_TONE_STRONG) {
        double left = end - td_text_width(pen.font, text) - 2;
        double right = end + td_text_width(pen.font, marks) + 1;
        td_scene_box(sheet->scene, (TdRect){left, middle - 4.3, right - left, 8.8},
                     td_colour_mix(cell->swatch.colour, TD_WHITE, 0.7), NULL);
    }
    pen.align = TD_ALIGN_RIGHT;
    td_scene_text(sheet->scene, pen, end + td_text_width(pen.font, marks), middle,
                  td_scene_printf(sheet->scene, "%s%s", text, marks));
}

static void draw_cell(TdSheet *sheet, const TdPlacedColumn *placed, const TdCell *cell, GStrv lines,
                      double x, double top) {
    TdColumnKind kind = placed->column->kind;
    bool heading = cell == &placed->column->heading;
    bool bold = heading || (cell->tone == TD_TONE_STRONG && kind != TD_COLUMN_NAMES);
    TdPen pen =
        td_pen(bold ? TD_SMALL_BOLD : TD_SMALL, cell->tone == TD_TONE_FAINT ? TD_MUTED : TD_INK);
    double middle = top + LINE_HEIGHT / 2, end = x + placed->width * cell_width();
    x += cell->indent * TD_INDENT_WIDTH * cell_width();
    if (kind == TD_COLUMN_WORDS && cell->swatch.pattern) {
        td_paint_swatch(sheet, x, middle, td_swatch_paint(sheet, cell->swatch));
        x += SWATCH_CELLS * cell_width();
    }
    for (GStrv line = lines; *line; line++, middle += LINE_HEIGHT) {
        const char *marks = td_sheet_marked(sheet, "", line[1] ? 0 : cell->marks);
        if (kind == TD_COLUMN_NUMBERS)
            draw_number(sheet, cell, pen, end, middle, *line, marks);
        else if (td_scene_text(sheet->scene, pen, x, middle,
                               td_scene_printf(sheet->scene, "%s%s", *line, marks)) > 0 &&
                 kind == TD_COLUMN_NAMES && !heading)
            td_scene_hover(sheet->scene, cell->text);
    }
}

/* Where each column starts. They share out the spare width, except that a change stays by its
 * value. The caller frees the result. */
static double *place_columns(const TdSheet *sheet, const GArray *panel) {
    const TdPlacedColumn *columns = (const TdPlacedColumn *)panel->data;
    double spare = td_sheet_width(sheet) - 1;
    int n_gaps = 0;
    for (guint i = 0; i < panel->len; i++) {
        spare -= (columns[i].width + columns[i].hang + (i ? columns[i - 1].gap : 0)) * cell_width();
        n_gaps += i > 0 && !columns[i].column->joined;
    }
    double added = MIN(spare / MAX(n_gaps, 1), MOST_ADDED_GAP);
    double *starts = g_new0(double, panel->len);
    starts[0] = sheet->left;
    for (guint i = 1; i < panel->len; i++) {
        const TdPlacedColumn *before = &columns[i - 1];
        starts[i] = starts[i - 1] + (before->width + before->hang + before->gap) * cell_width() +
                    (columns[i].column->joined ? 0 : added);
    }
    return starts;
}

static void draw_rule(TdSheet *sheet, double end, TdColour colour) {
    td_scene_box(sheet->scene, (TdRect){sheet->left, sheet->y - 0.2, end - sheet->left, 0.45},
                 colour, NULL);
}

static void draw_panel(TdSheet *sheet, const TdTable *table, const GArray *panel) {
    const TdPlacedColumn *columns = (const TdPlacedColumn *)panel->data;
    g_autofree double *starts = place_columns(sheet, panel);
    const TdPlacedColumn *last = &columns[panel->len - 1];
    double end = starts[panel->len - 1] + (last->width + last->hang) * cell_width() + 1;
    sheet->y += td_heading_height(panel) * LINE_HEIGHT;
    for (guint i = 0; i < panel->len; i++)
        draw_cell(sheet, &columns[i], &columns[i].column->heading, columns[i].heading, starts[i],
                  sheet->y - g_strv_length(columns[i].heading) * LINE_HEIGHT);
    sheet->y += 2;

    double padding = sheet->narrow ? 0.5 : 1.1;
    for (size_t row = 0; row < table->n_rows; row++) {
        draw_rule(sheet, end, row == 0 || table->rule_above[row] ? TD_INK : FAINT_RULE);
        for (guint i = 0; i < panel->len; i++)
            draw_cell(sheet, &columns[i], &columns[i].column->cells[row],
                      columns[i].rows->pdata[row], starts[i], sheet->y + padding);
        sheet->y += td_row_height(panel, row) * LINE_HEIGHT + 2 * padding;
    }
    draw_rule(sheet, end, TD_INK);
}

static void draw_table(TdSheet *sheet, const TdTable *table) {
    TdMedium medium = {(int)((td_sheet_width(sheet) - 1) / cell_width()),
                       GAP_CELLS,
                       measure_words,
                       measure_names,
                       false,
                       SWATCH_CELLS};
    g_auto(TdLayout) layout = td_lay_out_table(table, &medium);
    td_sheet_heading(sheet, table->title, table->units);
    sheet->marks |= table->extra_marks;
    for (guint i = 0; i < layout.panels->len; i++) {
        sheet->y += i ? 6 : 0;
        draw_panel(sheet, layout.table, layout.panels->pdata[i]);
    }
    if (table->note)
        td_sheet_note(sheet, table->note);
    g_autofree char *left_out = td_layout_left_out(&layout);
    if (left_out) {
        sheet->y += 2;
        td_sheet_paragraph(sheet, TD_SMALL, TD_MUTED, left_out);
    }
}

void td_draw_tables(TdSheet *sheet, TdDocument *document) {
    td_document_finish(document);
    for (guint i = 0; i < document->blocks->len; i++) {
        const TdBlock *block = document->blocks->pdata[i];
        if (block->table)
            draw_table(sheet, block->table);
    }
}
