#include "render/document/layout.h"

#include "render/common/wrap.h"

#include <math.h>

enum {
    HEADING_LINES = 3,
    LONGEST_WORD = 28,
    SHORT_HEADING = 7,      /* stays on one line where there is room */
    LONGEST_UNWRAPPED = 12, /* also does, if that saves the table a line */
    LEAST_LENDING_BAR = 12, /* what a bar keeps when it makes room for that */
    FIGURES_WIDTH = 70,     /* any width beyond this goes to names first */
};

/* A column's width when room is short, when it is enough, and when it is ample. */
typedef enum {
    LEAST,
    FAIR,
    FULL,
    N_SIZES
} Size;

static const int size_limits[][N_SIZES] = {
    [TD_COLUMN_NAMES] = {16, 36, G_MAXINT},
    [TD_COLUMN_WORDS] = {12, 24, G_MAXINT},
    [TD_COLUMN_NUMBERS] = {G_MAXINT, G_MAXINT, G_MAXINT},
    [TD_COLUMN_BARS] = {8, 16, 30},
};

typedef struct {
    TdPlacedColumn placed;
    int sizes[N_SIZES];
    bool shown;
    bool brief;
} Plan;

static int width_of(const char *text, TdMeasure *measure) {
    return (int)ceil(measure(text, NULL));
}

static int marks_width(TdMarks marks, const TdMedium *medium) {
    g_autofree char *symbols = td_mark_symbols(marks);
    return width_of(symbols, medium->measure_words);
}

static int longest_word(const char *text, const TdMedium *medium) {
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    int longest = 0;
    for (GStrv word = words; *word; word++)
        longest = MAX(longest, width_of(*word, medium->measure_words));
    return MIN(longest, LONGEST_WORD);
}

static GStrv wrap_heading(const TdColumn *column, int width, const TdMedium *medium) {
    TdRoom room = {width, medium->measure_words, NULL};
    bool brief = width < longest_word(column->heading.text, medium);
    return td_wrap(td_cell_text(&column->heading, brief), &room);
}

static int heading_width(const TdColumn *column, const char *text, const TdMedium *medium) {
    for (int width = longest_word(text, medium);; width++) {
        g_auto(GStrv) lines = wrap_heading(column, width, medium);
        if (g_strv_length(lines) <= HEADING_LINES || width >= LONGEST_WORD)
            return width;
    }
}

static TdMeasure *measure_for(const TdColumn *column, const TdMedium *medium) {
    return column->kind == TD_COLUMN_NAMES ? medium->measure_names : medium->measure_words;
}

/* What a cell takes beside its text. */
static int cell_margin(const TdColumn *column, const TdCell *cell, const TdMedium *medium) {
    return cell->indent * TD_INDENT_WIDTH +
           (column->kind == TD_COLUMN_NUMBERS ? 0 : marks_width(cell->marks, medium)) +
           (column->kind == TD_COLUMN_WORDS && cell->swatch.pattern ? medium->swatch_width : 0);
}

/* With `brief`, names are in their brief form. */
static Plan plan_column(const TdColumn *column, size_t n_rows, const TdMedium *medium, bool brief) {
    Plan plan = {.placed.column = column, .brief = brief && column->kind == TD_COLUMN_NAMES};
    int natural = column->kind == TD_COLUMN_BARS ? G_MAXINT : 1;
    int least = column->kind == TD_COLUMN_NAMES
                    ? MIN(medium->width - FIGURES_WIDTH, size_limits[TD_COLUMN_NAMES][FAIR])
                    : 0;
    plan.placed.hang = marks_width(column->heading.marks, medium);
    for (const TdCell *cell = column->cells; cell < column->cells + n_rows; cell++) {
        int margin = cell_margin(column, cell, medium);
        natural = MAX(natural, margin + width_of(td_cell_text(cell, plan.brief),
                                                 measure_for(column, medium)));
        if (column->kind == TD_COLUMN_WORDS)
            least = MAX(least, margin + MIN(longest_word(td_cell_text(cell, true), medium), 14));
        if (column->kind == TD_COLUMN_NUMBERS)
            plan.placed.hang = MAX(plan.placed.hang, marks_width(cell->marks, medium));
    }
    /* A mark may use half of the gap. */
    plan.placed.gap = medium->gap - (plan.placed.hang > 0 ? medium->gap / 2 : 0);
    for (Size size = LEAST; size < N_SIZES; size++) {
        const char *heading = td_cell_text(&column->heading, size != FULL);
        int limit = MAX(size_limits[column->kind][size], least);
        plan.sizes[size] = MAX(MIN(natural, limit), heading_width(column, heading, medium));
        int whole = width_of(heading, medium->measure_words);
        if (size == FULL && whole <= SHORT_HEADING)
            plan.sizes[size] = MAX(plan.sizes[size], whole);
    }
    return plan;
}

static int width_needed(const Plan *plans, size_t n_plans, Size size) {
    int width = 0, gap = 0;
    for (const Plan *plan = plans; plan < plans + n_plans; plan++)
        if (plan->shown) {
            width += gap + plan->sizes[size] + plan->placed.hang;
            gap = plan->placed.gap;
        }
    return width;
}

/* Shows the essential columns from `first` that fit, and gives the first that does not. */
static size_t show_essential(Plan *plans, size_t n_plans, size_t first, int width) {
    for (size_t i = 0; i < n_plans; i++)
        plans[i].shown = i == 0;
    for (size_t i = first, group = first; i < n_plans; i++) {
        if (plans[i].placed.column->need != TD_NEED_ALWAYS)
            continue;
        group = plans[i].placed.column->joined ? group : i;
        plans[i].shown = true;
        if (group > first && width_needed(plans, n_plans, LEAST) > width) {
            for (size_t undone = group; undone <= i; undone++)
                plans[undone].shown = false;
            return group;
        }
    }
    return n_plans;
}

static void show_optional(Plan *plans, size_t n_plans, size_t first, size_t end,
                          const TdMedium *medium) {
    for (TdNeed need = TD_NEED_HIGH; need <= TD_NEED_LOW; need++)
        for (Plan *plan = plans + first; plan < plans + end; plan++) {
            const TdColumn *column = plan->placed.column;
            if (column->need != need || (column->kind == TD_COLUMN_BARS && !medium->bars))
                continue;
            plan->shown = true;
            plan->shown =
                width_needed(plans, n_plans, need == TD_NEED_LOW ? FAIR : LEAST) <= medium->width;
        }
}

/* Deals out the spare width a cell at a time. Numbers widen only for their whole heading. */
static int grow(Plan *plans, size_t n_plans, Size size, int spare) {
    for (int before = -1; spare > 0 && spare != before;) {
        before = spare;
        for (Plan *plan = plans; plan < plans + n_plans; plan++) {
            TdColumnKind kind = plan->placed.column->kind;
            int step = MIN(plan->sizes[size] - plan->placed.width, kind == TD_COLUMN_BARS ? 1 : 3);
            if (plan->shown && kind != TD_COLUMN_NUMBERS && step > 0) {
                plan->placed.width += MIN(step, spare);
                spare -= MIN(step, spare);
            }
        }
    }
    return spare;
}

/* What the column lacks to have its heading on one line. */
static int heading_shortfall(const Plan *plan, const TdMedium *medium) {
    g_auto(GStrv) lines = wrap_heading(plan->placed.column, plan->placed.width, medium);
    if (!plan->shown || g_strv_length(lines) < 2)
        return 0;
    int whole = width_of(plan->placed.column->heading.text, medium->measure_words);
    return whole > LONGEST_UNWRAPPED ? medium->width : whole - plan->placed.width;
}

/* All or none, since one heading that wraps costs as much height as several. */
static void unwrap_headings(Plan *plans, size_t n_plans, int spare, const TdMedium *medium) {
    Plan *bars = NULL;
    for (Plan *plan = plans; plan < plans + n_plans; plan++) {
        spare -= heading_shortfall(plan, medium);
        bars = plan->shown && plan->placed.column->kind == TD_COLUMN_BARS ? plan : bars;
    }
    if (spare < 0 && (!bars || bars->placed.width + spare < LEAST_LENDING_BAR))
        return;
    for (Plan *plan = plans; plan < plans + n_plans; plan++)
        plan->placed.width += heading_shortfall(plan, medium);
    if (spare < 0)
        bars->placed.width += spare;
}

static void set_widths(Plan *plans, size_t n_plans, const TdMedium *medium) {
    int width = medium->width;
    bool ample = width_needed(plans, n_plans, FULL) <= width;
    for (size_t i = 0; i < n_plans; i++)
        plans[i].placed.width = plans[i].sizes[ample ? FULL : LEAST];
    int spare = width - width_needed(plans, n_plans, ample ? FULL : LEAST);
    if (spare < 0)
        plans[0].placed.width = MAX(plans[0].placed.width + spare, 6);
    spare = grow(plans, n_plans, FULL, grow(plans, n_plans, FAIR, spare));
    unwrap_headings(plans, n_plans, spare, medium);
}

static void place_names(TdPlacedColumn *placed, bool brief, size_t n_rows, const TdMedium *medium) {
    const TdColumn *column = placed->column;
    g_autofree const char **names = g_new0(const char *, n_rows + 1);
    int margin = 0;
    for (size_t row = 0; row < n_rows; row++) {
        const TdCell *cell = &column->cells[row];
        names[row] = td_cell_text(cell, brief);
        int own = cell_margin(column, cell, medium);
        if (width_of(names[row], medium->measure_names) + own > placed->width)
            margin = MAX(margin, own);
    }
    TdRoom room = {placed->width - margin, medium->measure_names, NULL};
    g_autofree char **shortened = td_shorten_names(names, &room);
    for (size_t row = 0; row < n_rows; row++) {
        GStrv lines = g_new0(char *, 2);
        lines[0] = shortened[row];
        g_ptr_array_add(placed->rows, lines);
    }
}

static TdPlacedColumn place(const Plan *plan, size_t n_rows, const TdMedium *medium) {
    TdPlacedColumn placed = plan->placed;
    const TdColumn *column = placed.column;
    placed.heading = wrap_heading(column, placed.width, medium);
    placed.rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    if (column->kind == TD_COLUMN_NAMES)
        place_names(&placed, plan->brief, n_rows, medium);
    for (size_t row = placed.rows->len; row < n_rows; row++) {
        const TdCell *cell = &column->cells[row];
        TdRoom room = {placed.width - cell_margin(column, cell, medium), medium->measure_words,
                       NULL};
        bool brief = width_of(cell->text, medium->measure_words) > room.width;
        g_ptr_array_add(placed.rows, td_wrap(td_cell_text(cell, brief), &room));
    }
    return placed;
}

static void placed_deinit(void *pointer) {
    TdPlacedColumn *placed = pointer;
    g_strfreev(placed->heading);
    g_ptr_array_unref(placed->rows);
}

static GPtrArray *make_panels(const TdTable *table, const TdMedium *medium, bool brief_names) {
    size_t n_plans = table->columns->len;
    g_autofree Plan *plans = g_new0(Plan, n_plans);
    for (size_t i = 0; i < n_plans; i++)
        plans[i] = plan_column(table->columns->pdata[i], table->n_rows, medium, brief_names);

    GPtrArray *panels = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t first = 1, end; first < n_plans; first = end) {
        end = show_essential(plans, n_plans, first, medium->width);
        show_optional(plans, n_plans, first, end, medium);
        set_widths(plans, n_plans, medium);
        GArray *panel = g_array_new(false, false, sizeof(TdPlacedColumn));
        g_array_set_clear_func(panel, placed_deinit);
        for (size_t i = 0; i < n_plans; i++)
            if (plans[i].shown) {
                TdPlacedColumn placed = place(&plans[i], table->n_rows, medium);
                g_array_append_val(panel, placed);
            }
        if (panel->len > 1)
            g_ptr_array_add(panels, panel);
        else
            g_array_unref(panel);
    }
    return panels;
}

static bool holds(const TdLayout *layout, const TdColumn *column) {
    for (guint i = 0; i < layout->panels->len; i++) {
        const GArray *panel = layout->panels->pdata[i];
        for (guint place = 0; place < panel->len; place++)
            if (g_array_index(panel, TdPlacedColumn, place).column == column)
                return true;
    }
    return false;
}

TdLayout td_lay_out_table(const TdTable *table, const TdMedium *medium) {
    TdLayout layout = {table, NULL, make_panels(table, medium, table->binaries != NULL)};
    if (table->binaries && (layout.panels->len > 1 || !holds(&layout, table->binaries))) {
        g_ptr_array_unref(layout.panels);
        layout.panels = make_panels(table, medium, false);
    }
    if (layout.panels->len > 1)
        layout.folded = td_table_fold(table);
    if (layout.folded) {
        g_ptr_array_unref(layout.panels);
        layout.table = layout.folded;
        layout.panels = make_panels(layout.folded, medium, false);
    }
    return layout;
}

void td_layout_deinit(TdLayout *layout) {
    g_ptr_array_unref(layout->panels);
    g_clear_pointer(&layout->folded, td_table_free);
}

int td_heading_height(const GArray *panel) {
    guint height = 0;
    for (guint i = 0; i < panel->len; i++)
        height = MAX(height, g_strv_length(g_array_index(panel, TdPlacedColumn, i).heading));
    return (int)height;
}

int td_row_height(const GArray *panel, size_t row) {
    guint height = 0;
    for (guint i = 0; i < panel->len; i++)
        height =
            MAX(height, g_strv_length(g_array_index(panel, TdPlacedColumn, i).rows->pdata[row]));
    return (int)height;
}

char *td_layout_left_out(const TdLayout *layout) {
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < layout->table->columns->len; i++) {
        const TdColumn *column = layout->table->columns->pdata[i];
        if (*column->heading.text && !holds(layout, column))
            g_string_append_printf(text, "%s%s", text->len ? ", " : "No room for ",
                                   column->heading.text);
    }
    return g_string_free(text, text->len == 0);
}
