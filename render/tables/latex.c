/* A document's tables as LaTeX floats that need booktabs alone. */
#include "render/common/size.h"
#include "render/document/document.h"
#include "render/document/layout.h"
#include "render/tables/latex_text.h"
#include "render/tables/tables.h"

enum {
    DEFAULT_POINTS = 343, /* the text of a one-column article */
    COLUMN_POINTS = 260,  /* anything wider spans a two-column page */
    WIDE_GAP = 2,         /* between columns, in digits */
    LINES_PER_FLOAT = 48,
    LINES_PER_COLUMN = 52,
    MOST_FOLDED_LINES = 24, /* of a table in which each change has a line of its own */
    MOST_RUNS_IN_COLUMN = 5,
    FLOATS_IN_WAITING = 12, /* older LaTeX fails with 18 unplaced floats */
};

static const double digit_points = 4.25; /* in \footnotesize of a 10 pt document */
static const double code_points = 4.2;   /* Courier at 7 pt, the widest of the usual fonts */

typedef struct {
    GString *out;
    TdMedium medium;
    bool in_column;
    bool stretched; /* the last tabular is as wide as the column */
    int n_floats;
    int caption_lines, lines; /* of the open float */
    GString *notes;           /* to stand under it */
} Paper;

static void put_marks(GString *out, TdMarks marks, bool hanging) {
    static const char *const forms[TD_N_MARKS] = {
        [TD_MARK_FLAGGED] = "$^{*}$",
        [TD_QUALITY_THIN] = "$^{\\dagger}$",
        [TD_QUALITY_BLENDED] = "$^{\\ddagger}$",
        [TD_QUALITY_IN_STEP] = "$^{\\mathparagraph}$",
        [TD_QUALITY_SHORT_TASKS] = "$^{\\mathsection}$",
        [TD_QUALITY_THROTTLED] = "$^{\\#}$",
        [TD_QUALITY_LOST] = "$^{\\circ}$",
        [TD_QUALITY_MULTIPLEXED] = "$^{\\wedge}$",
        [TD_QUALITY_NOT_COUNTED] = "$^{?}$",
        [TD_QUALITY_BROKEN_STACKS] = "$^{\\uparrow}$",
        [TD_MARK_OUT_OF_RANGE] = "$^{!}$",
        [TD_MARK_ESTIMATE] = "$\\approx$",
        [TD_MARK_INSIGNIFICANT] = "$^{\\sim}$",
    };
    g_string_append(out, marks && hanging ? "\\rlap{" : "");
    for (TdMark mark = 0; mark < TD_N_MARKS; mark++)
        if (marks & 1U << mark)
            g_string_append(out, forms[mark]);
    g_string_append(out, marks && hanging ? "}" : "");
}

static void put_cell(GString *out, TdColumnKind kind, const TdCell *cell, GStrv lines, int line) {
    int n_lines = (int)g_strv_length(lines);
    if (line < 0 || line >= n_lines)
        return;
    const char *text = lines[line];
    for (int i = 0; i < cell->indent; i++)
        g_string_append(out, "\\quad ");
    if (kind == TD_COLUMN_NUMBERS && *text == '-') {
        g_string_append(out, "$-$");
        text++;
    }
    if (kind == TD_COLUMN_NAMES && *text)
        td_latex_name(out, text);
    else
        td_latex_escape(out, text);
    if (line == n_lines - 1)
        put_marks(out, cell->marks, kind == TD_COLUMN_NUMBERS);
}

static void put_headings(GString *out, const GArray *panel) {
    int height = td_heading_height(panel);
    for (int line = -height; line < 0; line++)
        for (guint i = 0; i < panel->len; i++) {
            const TdPlacedColumn *placed = &g_array_index(panel, TdPlacedColumn, i);
            TdColumnKind kind = placed->column->kind;
            put_cell(out, kind == TD_COLUMN_NAMES ? TD_COLUMN_WORDS : kind,
                     &placed->column->heading, placed->heading,
                     line + (int)g_strv_length(placed->heading));
            g_string_append(out, i + 1 < panel->len ? " & " : " \\\\\n");
        }
}

static void put_row(GString *out, const GArray *panel, size_t row) {
    for (int line = 0; line < td_row_height(panel, row); line++)
        for (guint i = 0; i < panel->len; i++) {
            const TdPlacedColumn *placed = &g_array_index(panel, TdPlacedColumn, i);
            const TdCell *cell = &placed->column->cells[row];
            put_cell(out, cell->prose ? TD_COLUMN_WORDS : placed->column->kind, cell,
                     placed->rows->pdata[row], line);
            g_string_append(out, i + 1 < panel->len ? " & " : " \\\\\n");
        }
}

static int width_in_points(const Paper *paper) {
    return (int)(paper->medium.width * digit_points);
}

/* In a column the gaps start narrow, and take up whatever the font leaves. That would tear a small
 * table apart. */
static bool stretches(const Paper *paper, const GArray *panel) {
    int width = 0;
    for (guint i = 0; i < panel->len; i++) {
        const TdPlacedColumn *placed = &g_array_index(panel, TdPlacedColumn, i);
        width += placed->width + placed->hang + WIDE_GAP;
    }
    return paper->in_column && 4 * width > 3 * paper->medium.width;
}

static void begin_tabular(const Paper *paper, const GArray *panel) {
    GString *out = paper->out;
    if (paper->stretched)
        g_string_append_printf(out, "\\smallskip\n\\begin{tabular*}{%dpt}{@{\\extracolsep{\\fill}}",
                               width_in_points(paper));
    else
        g_string_append(out, "\\smallskip\n\\begin{tabular}{@{}");
    for (guint i = 0; i < panel->len; i++) {
        const TdPlacedColumn *placed = &g_array_index(panel, TdPlacedColumn, i);
        g_string_append_c(out, placed->column->kind == TD_COLUMN_NUMBERS ? 'r' : 'l');
        int gap = paper->in_column && !paper->stretched ? WIDE_GAP : placed->gap;
        int after = placed->hang + (i + 1 < panel->len ? gap : 0);
        g_string_append_printf(out, "@{\\hspace{%dpt}}", (int)(after * digit_points));
    }
    g_string_append(out, "}\n\\toprule\n");
    put_headings(out, panel);
    g_string_append(out, "\\midrule\n");
}

static void put_caption(GString *out, const TdTable *table, bool continued) {
    g_autofree char *title = td_table_full_title(table);
    g_string_append(out, "\\caption{");
    td_latex_escape(out, title);
    g_string_append(out, continued ? ", continued. " : ". ");
    td_latex_escape(out, table->caption);
    g_string_append(out, ".}\n");
}

/* Some classes set a table's caption in capitals, so what can stand below it does. */
static void put_notes(GString *out, const TdTable *table) {
    for (TdMark mark = 0; mark < TD_N_MARKS; mark++)
        if (td_table_marks(table) & 1U << mark) {
            put_marks(out, 1U << mark, false);
            g_string_append_printf(out, "%c%s. ", g_ascii_toupper(*td_mark_meaning(mark)),
                                   td_mark_meaning(mark) + 1);
        }
    td_latex_escape(out, table->note ? table->note : "");
}

/* LaTeX supplies the file's name, so that the bytes do not depend on it. */
static void put_label(const Paper *paper) {
    g_string_append(paper->out, "\\ifdefined\\CurrentFile\\label{tab:\\CurrentFile");
    if (paper->n_floats > 1)
        g_string_append_printf(paper->out, ":%d", paper->n_floats);
    g_string_append(paper->out, "}\\fi\n");
}

static void begin_float(Paper *paper, const TdTable *table, bool continued) {
    if (++paper->n_floats % FLOATS_IN_WAITING == 0)
        g_string_append(paper->out, "\\clearpage\n");
    g_string_append_printf(paper->out, "\n\\begin{table%s}[tbp]\n", paper->in_column ? "" : "*");
    size_t start = paper->out->len;
    put_caption(paper->out, table, continued);
    put_notes(g_string_truncate(paper->notes, 0), table);
    /* The caption's type is larger than the table's, across and down. */
    paper->caption_lines =
        (int)((paper->out->len - start) * 3 / 2 + paper->notes->len) / paper->medium.width;
    paper->lines = 0;
    put_label(paper);
    g_string_append(paper->out, "\\centering\\fontsize{8}{9.5}\\selectfont\n");
}

static void end_float(Paper *paper) {
    if (paper->notes->len > 0)
        g_string_append_printf(paper->out,
                               "\\smallskip\\parbox{%dpt}{\\%s\\fontsize{7}{8.5}\\normalfont %s}\n",
                               width_in_points(paper),
                               paper->stretched ? "raggedright" : "centering", paper->notes->str);
    g_string_append_printf(paper->out, "\\end{table%s}\n", paper->in_column ? "" : "*");
}

static int lines_left(const Paper *paper) {
    return (paper->in_column ? LINES_PER_COLUMN : LINES_PER_FLOAT) - paper->caption_lines -
           paper->lines;
}

/* Gives the first row for which the float had no room. */
static size_t put_tabular(Paper *paper, const TdTable *table, const GArray *panel, size_t first) {
    paper->stretched = stretches(paper, panel);
    begin_tabular(paper, panel);
    paper->lines += td_heading_height(panel) + 1;
    size_t row = first;
    for (; row < table->n_rows && (row == first || lines_left(paper) > 0); row++) {
        if (row > first && table->rule_above[row])
            g_string_append(paper->out, "\\midrule\n");
        put_row(paper->out, panel, row);
        paper->lines += td_row_height(panel, row);
    }
    g_string_append_printf(paper->out, "\\bottomrule\n\\end{tabular%s}\\par\n",
                           paper->stretched ? "*" : "");
    return row;
}

static void put_comment(GString *out, const char *prefix, const char *text) {
    g_autofree char *ascii = g_str_to_ascii(text, "C");
    g_string_append_printf(out, "%% %s%s\n", prefix, ascii);
}

/* A float cannot break across pages, so a long table becomes several. */
static void put_table(Paper *paper, const TdTable *table) {
    g_auto(TdLayout) layout = td_lay_out_table(table, &paper->medium);
    size_t n_rows = layout.table->n_rows;
    begin_float(paper, table, false);
    for (guint i = 0; i < layout.panels->len; i++)
        for (size_t row = 0; row < n_rows;) {
            if (paper->lines > 0 && (int)n_rows > lines_left(paper)) {
                end_float(paper);
                begin_float(paper, table, true);
            }
            row = put_tabular(paper, layout.table, layout.panels->pdata[i], row);
        }
    end_float(paper);
    g_autofree char *left_out = td_layout_left_out(&layout);
    g_autofree char *remedy =
        left_out ? g_strconcat(left_out, "; give a greater --width", NULL) : NULL;
    if (remedy)
        put_comment(paper->out, "", remedy);
}

static void put_code_line(GString *out, const TdTable *table, size_t row) {
    g_autofree char *line = td_table_line(table, row);
    g_string_append(out, "\\mbox{");
    td_latex_code(out, line);
    g_string_append(out, "} \\\\\n");
}

static void put_code(Paper *paper, const TdTable *table) {
    GString *out = paper->out;
    for (size_t row = 0; row < table->n_rows;) {
        begin_float(paper, table, row > 0);
        g_string_append(out, "\\smallskip\\fontsize{7}{8.5}\\ttfamily\\frenchspacing\n"
                             "\\begin{tabular}{@{}l@{}}\n\\toprule\n");
        put_code_line(out, table, TD_HEADINGS);
        for (size_t first = row; row < table->n_rows && (row == first || lines_left(paper) > 0);
             row++, paper->lines++) {
            if (row == first || table->rule_above[row])
                g_string_append(out, "\\midrule\n");
            put_code_line(out, table, row);
        }
        g_string_append(out, "\\bottomrule\n\\end{tabular}\\par\n");
        end_float(paper);
    }
}

static bool find_width(const TdRenderOptions *options, double *points, GError **error) {
    TdSize size = {.width = DEFAULT_POINTS, .zoom = 1};
    bool found = !options->width || td_size_from_options(options, &size, error);
    *points = size.width * size.zoom;
    return found;
}

static TdMedium medium_of(double points) {
    return (TdMedium){(int)(points / digit_points),
                      points <= COLUMN_POINTS ? 1 : WIDE_GAP,
                      td_latex_measure_words,
                      td_latex_measure_names,
                      false,
                      0};
}

static bool put_document(const TdDocument *document, GString *out, GError **error) {
    double points = 0;
    if (!find_width(document->options, &points, error))
        return false;
    g_autoptr(GString) notes = g_string_new(NULL);
    Paper paper = {.out = out,
                   .medium = medium_of(points),
                   .in_column = points <= COLUMN_POINTS,
                   .notes = notes};
    g_string_append(out, "% Needs \\usepackage{booktabs}. The captions are suggestions.\n");
    for (guint i = 0; i < document->blocks->len; i++) {
        const TdBlock *block = document->blocks->pdata[i];
        if (block->table && block->table->preformatted)
            put_code(&paper, block->table);
        else if (block->table)
            put_table(&paper, block->table);
        else
            put_comment(out, block->kind == TD_BLOCK_NOTICE ? "Notice: " : "", block->text);
    }
    return true;
}

bool td_write_latex(const TdReport *report, const TdRenderOptions *options, GString *out,
                    GError **error) {
    g_autoptr(TdDocument) document = td_report_document(report, options, TD_FOR_PAPER, error);
    return document && put_document(document, out, error);
}

/* Changes that do not fit beside their values go under them, which doubles a table's length. */
static bool has_room_for_changes(const TdDocument *document, const TdMedium *medium) {
    for (guint i = 0; i < document->blocks->len; i++) {
        const TdTable *table = ((const TdBlock *)document->blocks->pdata[i])->table;
        if (!table)
            continue;
        g_auto(TdLayout) layout = td_lay_out_table(table, medium);
        if (layout.folded && layout.folded->n_rows * layout.panels->len > MOST_FOLDED_LINES)
            return false;
    }
    return true;
}

bool td_write_comparison_latex(const TdComparison *comparison, const TdRenderOptions *options,
                               GString *out, GError **error) {
    TdRenderOptions fitted = *options;
    if (!options->width && comparison->n_runs <= MOST_RUNS_IN_COLUMN)
        fitted.width = "acm"; /* the narrowest column */
    double points = 0;
    g_autoptr(TdDocument) document =
        td_comparison_document(comparison, &fitted, TD_FOR_PAPER, error);
    if (!document || !find_width(&fitted, &points, error))
        return false;
    TdMedium medium = medium_of(points);
    if (options->nodes || has_room_for_changes(document, &medium))
        return put_document(document, out, error);

    fitted.no_changes = true;
    g_autoptr(TdDocument) shorter =
        td_comparison_document(comparison, &fitted, TD_FOR_PAPER, error);
    put_comment(out, "",
                "No room for the changes. For them, give --nodes, --level 1 or a greater --width.");
    return shorter && put_document(shorter, out, error);
}

bool td_write_annotation_latex(const TdAnnotation *annotation, const TdRenderOptions *options,
                               GString *out, GError **error) {
    double points = 0;
    if (!find_width(options, &points, error))
        return false;
    TdRoom room = {(int)(points / code_points), td_latex_measure_code, NULL};
    g_autoptr(TdDocument) document =
        td_annotation_document(annotation, options, TD_FOR_PAPER, &room);
    return put_document(document, out, error);
}
