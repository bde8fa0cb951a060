/* A document on a terminal. */
#include "render/common/wrap.h"
#include "render/document/document.h"
#include "render/document/layout.h"
#include "render/tables/tables.h"

#include <math.h>

enum {
    PIPED_WIDTH = 120,
    LEAST_WIDTH = 24,
    PROSE_WIDTH = 100, /* longer lines are hard to read */
};

typedef struct {
    GString *out;
    int width;
    bool colour;
    TdMarks explained;
} Terminal;

static int cells(const char *text) {
    return (int)td_measure_cells(text, NULL);
}

static void repeat(Terminal *terminal, const char *text, int times) {
    for (int i = 0; i < times; i++)
        g_string_append(terminal->out, text);
}

static void end_line(Terminal *terminal) {
    GString *out = terminal->out;
    while (out->len > 0 && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, '\n');
}

static void put(Terminal *terminal, const char *text, TdTone tone) {
    if (terminal->colour && tone != TD_TONE_PLAIN && *text)
        g_string_append_printf(terminal->out, "\033[%dm%s\033[0m", tone == TD_TONE_STRONG ? 1 : 2,
                               text);
    else
        g_string_append(terminal->out, text);
}

/* The nearest in xterm's colour cube, which more terminals have than 24-bit colour. */
static int cube_colour(TdColour colour) {
    int index = 0;
    for (int shift = 16; shift >= 0; shift -= 8) {
        int channel = (int)(colour >> shift & 0xFF);
        index = index * 6 + (channel < 48 ? 0 : MAX((channel - 35) / 40, 1));
    }
    return 16 + index;
}

/* For where there is no colour. */
static const char *const pattern_characters[TD_N_PATTERNS] = {
    [TD_PATTERN_PLAIN] = "▓",  [TD_PATTERN_SOLID] = "█",   [TD_PATTERN_FAINT] = "·",
    [TD_PATTERN_RISING] = "▒", [TD_PATTERN_FALLING] = "░", [TD_PATTERN_UPRIGHT] = "▞",
    [TD_PATTERN_LEVEL] = "═",
};

static void paint(Terminal *terminal, TdSwatch swatch, int width, TdTone tone) {
    if (!terminal->colour) {
        repeat(terminal, pattern_characters[swatch.pattern], width);
    } else if (width > 0) {
        g_string_append_printf(terminal->out, "\033[38;5;%dm", cube_colour(swatch.colour));
        repeat(terminal, tone == TD_TONE_FAINT ? "░" : "▇", width);
        g_string_append(terminal->out, "\033[0m");
    }
}

static void put_bar(Terminal *terminal, const TdCell *cell, int width) {
    int drawn = 0;
    double sum = 0;
    for (guint i = 0; cell->segments && i < cell->segments->len; i++) {
        const TdBarPart *segment = &g_array_index(cell->segments, TdBarPart, i);
        sum += segment->percent;
        int end = (int)lround(fmin(sum, 100) * width / 100);
        paint(terminal, segment->swatch, end - drawn, cell->tone);
        drawn = end;
    }
    repeat(terminal, " ", width - drawn);
}

/* One line of a cell. Marks follow the last. */
static void put_cell(Terminal *terminal, const TdPlacedColumn *placed, const TdCell *cell,
                     GStrv lines, int line) {
    int n_lines = (int)g_strv_length(lines);
    const char *text = line >= 0 && line < n_lines ? lines[line] : "";
    g_autofree char *marks = td_mark_symbols(line == n_lines - 1 ? cell->marks : 0);
    g_autofree char *marked = g_strconcat(text, marks, NULL);
    int before = placed->column->kind == TD_COLUMN_NUMBERS ? placed->width - cells(text)
                                                           : cell->indent * TD_INDENT_WIDTH;
    repeat(terminal, " ", before);
    put(terminal, marked, cell->tone);
    repeat(terminal, " ", placed->width + placed->hang - before - cells(marked));
}

static void put_headings(Terminal *terminal, const GArray *panel) {
    for (int line = -td_heading_height(panel); line < 0; line++) {
        for (guint i = 0; i < panel->len; i++) {
            const TdPlacedColumn *placed = &g_array_index(panel, TdPlacedColumn, i);
            put_cell(terminal, placed, &placed->column->heading, placed->heading,
                     line + (int)g_strv_length(placed->heading));
            repeat(terminal, " ", placed->gap);
        }
        end_line(terminal);
    }
}

/* With `key`, the rule under a node's heading shows how the node looks in the bars. */
static void put_rule(Terminal *terminal, const GArray *panel, bool key) {
    g_autoptr(GString) rule = g_string_new(NULL);
    for (guint i = 0; i < panel->len; i++) {
        const TdPlacedColumn *placed = &g_array_index(panel, TdPlacedColumn, i);
        int width = placed->width + placed->hang + (i + 1 < panel->len ? placed->gap : 0);
        if (key && placed->column->heading.swatch.pattern) {
            put(terminal, rule->str, TD_TONE_FAINT);
            g_string_truncate(rule, 0);
            paint(terminal, placed->column->heading.swatch, placed->width, TD_TONE_PLAIN);
            width -= placed->width;
        }
        while (width-- > 0)
            g_string_append(rule, "─");
    }
    put(terminal, rule->str, TD_TONE_FAINT);
    end_line(terminal);
}

static void put_row(Terminal *terminal, const GArray *panel, size_t row) {
    for (int line = 0; line < td_row_height(panel, row); line++) {
        for (guint i = 0; i < panel->len; i++) {
            const TdPlacedColumn *placed = &g_array_index(panel, TdPlacedColumn, i);
            const TdCell *cell = &placed->column->cells[row];
            if (placed->column->kind == TD_COLUMN_BARS && line == 0)
                put_bar(terminal, cell, placed->width);
            else
                put_cell(terminal, placed, cell, placed->rows->pdata[row], line);
            repeat(terminal, " ", placed->gap);
        }
        end_line(terminal);
    }
}

static void put_panel(Terminal *terminal, const TdTable *table, const GArray *panel) {
    bool has_bars = false;
    for (guint i = 0; i < panel->len; i++)
        has_bars |= g_array_index(panel, TdPlacedColumn, i).column->kind == TD_COLUMN_BARS;
    put_headings(terminal, panel);
    put_rule(terminal, panel, has_bars);
    for (size_t row = 0; row < table->n_rows; row++) {
        if (row > 0 && table->rule_above[row])
            put_rule(terminal, panel, false);
        put_row(terminal, panel, row);
    }
}

static void put_list(Terminal *terminal, const char *bullet, const char *text,
                     const char *separator, TdTone tone) {
    TdRoom room = {MIN(terminal->width, PROSE_WIDTH) - cells(bullet), td_measure_cells, NULL};
    g_auto(GStrv) lines = td_wrap_list(text, separator, &room);
    for (GStrv line = lines; *line; line++) {
        if (line == lines)
            g_string_append(terminal->out, bullet);
        else
            repeat(terminal, " ", cells(bullet));
        put(terminal, *line, tone);
        end_line(terminal);
    }
}

static void put_paragraph(Terminal *terminal, const char *bullet, const char *text, TdTone tone) {
    put_list(terminal, bullet, text, " ", tone);
}

static void put_code(Terminal *terminal, const TdTable *table) {
    g_autofree char *title = td_table_full_title(table);
    g_autofree char *headings = td_table_line(table, TD_HEADINGS);
    put_paragraph(terminal, "", title, TD_TONE_STRONG);
    put(terminal, headings, TD_TONE_PLAIN);
    end_line(terminal);
    for (size_t row = 0; row < table->n_rows; row++) {
        if (row > 0 && table->rule_above[row])
            end_line(terminal);
        for (guint i = 0; i < table->columns->len; i++) {
            const TdCell *cell = &((const TdColumn *)table->columns->pdata[i])->cells[row];
            put(terminal, cell->text, cell->tone);
        }
        end_line(terminal);
    }
    if (table->note) {
        end_line(terminal);
        put_paragraph(terminal, "", table->note, TD_TONE_PLAIN);
    }
}

static void put_table(Terminal *terminal, const TdTable *table) {
    g_autofree char *title = td_table_full_title(table);
    put_paragraph(terminal, "", title, TD_TONE_STRONG);
    TdMedium medium = {terminal->width, 2, td_measure_cells, td_measure_cells, true, 0};
    g_auto(TdLayout) layout = td_lay_out_table(table, &medium);
    for (guint i = 0; i < layout.panels->len; i++) {
        if (i > 0)
            end_line(terminal);
        put_panel(terminal, layout.table, layout.panels->pdata[i]);
    }
    g_autofree char *legend = td_mark_legend(td_table_marks(table) & ~terminal->explained);
    terminal->explained |= td_table_marks(table);
    if (*legend)
        put_list(terminal, "", legend, TD_LEGEND_SEPARATOR, TD_TONE_FAINT);
    g_autofree char *left_out = td_layout_left_out(&layout);
    g_autofree char *remedy = left_out ? g_strconcat(left_out, "; see --format csv", NULL) : NULL;
    if (remedy)
        put_paragraph(terminal, "", remedy, TD_TONE_FAINT);
    if (table->note)
        put_paragraph(terminal, "", table->note, TD_TONE_PLAIN);
}

static int width_of(const TdRenderOptions *options) {
    return options->columns > 0 ? MAX(options->columns, LEAST_WIDTH) : PIPED_WIDTH;
}

static void put_document(const TdDocument *document, GString *out) {
    Terminal terminal = {out, width_of(document->options), document->options->colour, 0};
    for (guint i = 0; i < document->blocks->len; i++) {
        const TdBlock *block = document->blocks->pdata[i];
        if (i > 0 && block->kind != TD_BLOCK_FACTS && block->kind != TD_BLOCK_ITEM)
            end_line(&terminal);
        if (block->table && block->table->preformatted)
            put_code(&terminal, block->table);
        else if (block->table)
            put_table(&terminal, block->table);
        else if (block->kind == TD_BLOCK_ITEM)
            put_paragraph(&terminal, "• ", block->text, TD_TONE_PLAIN);
        else if (block->kind == TD_BLOCK_FACTS)
            put_list(&terminal, "", block->text, TD_FACT_SEPARATOR, TD_TONE_FAINT);
        else
            put_paragraph(&terminal, "", block->text, TD_TONE_STRONG);
        if (block->detail)
            put_paragraph(&terminal, "  → ", block->detail, TD_TONE_PLAIN);
    }
}

bool td_write_text(const TdReport *report, const TdRenderOptions *options, GString *out,
                   GError **error) {
    g_autoptr(TdDocument) document = td_report_document(report, options, TD_FOR_TERMINAL, error);
    if (document)
        put_document(document, out);
    return document != NULL;
}

bool td_write_comparison_text(const TdComparison *comparison, const TdRenderOptions *options,
                              GString *out, GError **error) {
    g_autoptr(TdDocument) document =
        td_comparison_document(comparison, options, TD_FOR_TERMINAL, error);
    if (document)
        put_document(document, out);
    return document != NULL;
}

bool td_write_annotation_text(const TdAnnotation *annotation, const TdRenderOptions *options,
                              GString *out, G_GNUC_UNUSED GError **error) {
    TdRoom room = {width_of(options), td_measure_cells, NULL};
    g_autoptr(TdDocument) document =
        td_annotation_document(annotation, options, TD_FOR_TERMINAL, &room);
    put_document(document, out);
    return true;
}
