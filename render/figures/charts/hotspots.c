/* The tables of a page: hotspots, waiting threads, and runs side by side. */
#include "render/common/numbers.h"
#include "render/common/rows.h"
#include "render/figures/charts/charts.h"
#include "render/figures/charts/compared.h"
#include "render/figures/parts/grid.h"

#include <math.h>

enum {
    DEFAULT_ROWS = 15,
    MOST_WAITS = 8,
};

/* The order in which columns give way on a narrow page, from the last to go. */
enum {
    ESSENTIAL,
    SPARE_VERDICT,
    SPARE_LEVEL_1,
    SPARE_FIRST_METRIC,
    SPARE_SAMPLES,
    SPARE_BINARY,
    SPARE_OTHER, /* and up, from left to right */
};

typedef struct {
    TdSheet *sheet;
    const TdCore *core;
    TdGrid *grid;
    const TdRow **rows;
    size_t n_rows;
} Table;

static TdCell number_cell(TdSheet *sheet, TdNumber number) {
    return (TdCell){.text = td_scene_printf(sheet->scene, "%s", number.text)};
}

static void add_basics(const Table *table) {
    TdCell *binaries =
        table->rows[0]->dso && !g_str_equal(table->rows[0]->dso, table->rows[0]->name)
            ? td_grid_column(table->grid, "Binary", TD_ALIGN_LEFT, SPARE_BINARY)
            : NULL;
    TdCell *shares =
        td_grid_column(table->grid, td_share_heading(table->core), TD_ALIGN_RIGHT, ESSENTIAL);
    TdCell *samples = td_grid_column(table->grid, "Samples", TD_ALIGN_RIGHT, SPARE_SAMPLES);
    for (size_t i = 0; i < table->n_rows; i++) {
        const TdRow *row = table->rows[i];
        if (binaries && row->dso)
            binaries[i] =
                (TdCell){.text = td_sheet_cut(table->sheet, TD_SMALL, row->dso, 64), .muted = true};
        shares[i] = number_cell(table->sheet, td_fixed(row->share, 1));
        samples[i] = number_cell(table->sheet, td_grouped(row->samples));
    }
}

static int spareness_of(const Table *table, size_t quantity) {
    size_t n_nodes = table->core->info->n_nodes;
    if (quantity < n_nodes)
        return table->sheet->options->level > 1 ? ESSENTIAL : SPARE_LEVEL_1;
    return quantity == n_nodes ? SPARE_FIRST_METRIC : SPARE_OTHER + (int)quantity;
}

static void add_quantities(const Table *table) {
    TdSheet *sheet = table->sheet;
    const TdBindingInfo *info = table->core->info;
    for (size_t i = 0; i < info->n_quantities; i++) {
        const TdQuantity *quantity = &info->quantities[i];
        if (quantity->whole_run_only ||
            (quantity->parent >= 0 && !td_level_shows(quantity, sheet->options, 1)))
            continue;
        TdCell *cells = td_grid_column(table->grid, td_quantity_heading(sheet, info->quantities, i),
                                       TD_ALIGN_RIGHT, spareness_of(table, i));
        for (size_t row = 0; row < table->n_rows; row++)
            cells[row] = td_value_cell(sheet, info->quantities, i, table->rows[row]->values[i],
                                       td_row_marks(table->rows[row]));
    }
}

static void add_counts(const Table *table, const TdReport *report) {
    for (size_t event = 0; event < report->n_events; event++) {
        if (!table->core->info->owns[event] || !report->events[event].shown)
            continue;
        const char *name = td_scene_printf(table->sheet->scene, "%s", report->events[event].name);
        int spareness = SPARE_OTHER + (int)(table->core->info->n_quantities + event);
        TdCell *cells = td_grid_column(table->grid, name, TD_ALIGN_RIGHT, spareness);
        for (size_t i = 0; i < table->n_rows; i++)
            cells[i] = number_cell(table->sheet,
                                   td_magnitude((double)table->rows[i]->counts[event], false));
    }
}

static void add_verdicts(const Table *table) {
    TdSheet *sheet = table->sheet;
    TdCell *cells = td_grid_column(table->grid, "Bottleneck", TD_ALIGN_LEFT, SPARE_VERDICT);
    for (size_t i = 0; i < table->n_rows; i++) {
        const TdRow *row = table->rows[i];
        cells[i] = (TdCell){.text = td_scene_take(sheet->scene, td_verdict(table->core, row)),
                            .muted = row->bound < 0,
                            .keyed = row->bound >= 0};
        if (row->bound >= 0)
            cells[i].paint = td_node_paint(sheet, table->core->info->quantities,
                                           (size_t)td_dominant_node(table->core, row, 2));
    }
}

void td_draw_hotspots(TdSheet *sheet, const TdReport *report, const TdCore *core) {
    const TdBindingInfo *info = core->info;
    g_autoptr(GArray) ranks = td_select_rows(core, sheet->options, DEFAULT_ROWS);
    if (ranks->len == 0)
        return;
    g_autofree const TdRow **rows = g_new(const TdRow *, ranks->len);
    for (guint i = 0; i < ranks->len; i++)
        rows[i] = td_core_row(core, g_array_index(ranks, size_t, i));
    g_auto(GStrv) titles = td_row_titles(rows, ranks->len);
    g_autoptr(TdGrid) grid = td_grid_new(td_row_heading(report->by), ranks->len);
    for (guint i = 0; i < ranks->len; i++)
        td_grid_name(grid, i, titles[i], info->n_quantities ? td_row_marks(rows[i]) : 0, 0);

    Table table = {sheet, core, grid, rows, ranks->len};
    add_basics(&table);
    add_quantities(&table);
    if (info->n_nodes > 0)
        add_verdicts(&table);
    else
        add_counts(&table, report);
    td_sheet_heading(sheet, "Hotspots",
                     td_scene_printf(sheet->scene, "%u of %s %s%s%s", ranks->len,
                                     td_grouped(core->n_rows).text, td_row_plural(report->by),
                                     info->n_nodes ? "; categories in " : "",
                                     info->n_nodes ? td_unit_words(info->quantities->unit) : ""));
    td_draw_grid(sheet, grid);
}

void td_draw_waits(TdSheet *sheet, const TdReport *report) {
    size_t count = MIN(report->n_waits, MOST_WAITS);
    if (count == 0)
        return;
    g_autoptr(TdGrid) grid = td_grid_new("Thread", count);
    TdCell *running = td_grid_column(grid, "Running", TD_ALIGN_RIGHT, ESSENTIAL);
    TdCell *blocked = td_grid_column(grid, "Blocked", TD_ALIGN_RIGHT, ESSENTIAL);
    TdCell *preempted = td_grid_column(grid, "Preempted", TD_ALIGN_RIGHT, ESSENTIAL);
    for (size_t i = 0; i < count; i++) {
        const TdThreadWait *wait = &report->waits[i];
        td_grid_name(grid, i, wait->name, 0, 0);
        running[i] = number_cell(sheet, td_duration(wait->running));
        blocked[i] = number_cell(sheet, td_duration(wait->blocked));
        preempted[i] = number_cell(sheet, td_duration(wait->preempted));
    }
    td_sheet_heading(sheet, "Time off the CPU",
                     td_scene_printf(sheet->scene, "%zu of %zu threads, longest wait first", count,
                                     report->n_waits));
    td_draw_grid(sheet, grid);
}

static void add_run(TdSheet *sheet, TdGrid *grid, const TdComparedCore *core, size_t run,
                    const GArray *shown) {
    const TdComparedCell *cell = &core->total.cells[run];
    TdMarks marks = cell->row ? td_row_marks(cell->row) : 0;
    TdCell *values =
        td_grid_column(grid, td_sheet_name(sheet, TD_SMALL_BOLD, core->runs[run].label, marks, 90),
                       TD_ALIGN_RIGHT, ESSENTIAL);
    TdCell *changes = run > 0 && td_runs_are_alike(core)
                          ? td_grid_column(grid, "change", TD_ALIGN_RIGHT, ESSENTIAL)
                          : NULL;
    for (guint i = 0; cell->row && i < shown->len; i++) {
        size_t quantity = g_array_index(shown, size_t, i);
        const TdChange *change = &cell->changes[quantity];
        values[i] = td_value_cell(sheet, core->quantities, quantity, change->value, marks);
        if (changes)
            changes[i] =
                (TdCell){.text = td_change_text(sheet, &core->quantities[quantity], change),
                         .muted = !change->significant};
    }
}

void td_draw_compared_table(TdSheet *sheet, const TdComparedCore *core) {
    g_autoptr(GArray) shown = g_array_new(false, false, sizeof(size_t));
    for (size_t i = 0; i < core->n_quantities; i++)
        if (td_level_shows(&core->quantities[i], sheet->options, 2))
            g_array_append_val(shown, i);
    if (shown->len == 0)
        return;
    g_autoptr(TdGrid) grid = td_grid_new("Whole program", shown->len);
    for (guint i = 0; i < shown->len; i++) {
        size_t quantity = g_array_index(shown, size_t, i);
        td_grid_name(grid, i, td_quantity_heading(sheet, core->quantities, quantity), 0,
                     CLAMP(core->quantities[quantity].level - 1, 0, 3));
    }
    for (size_t run = 0; run < core->n_runs; run++)
        add_run(sheet, grid, core, run, shown);
    td_sheet_heading(sheet, "Side by side",
                     core->n_nodes ? td_scene_printf(sheet->scene, "Categories in %s",
                                                     td_unit_words(core->quantities->unit))
                                   : NULL);
    td_draw_grid(sheet, grid);
}
