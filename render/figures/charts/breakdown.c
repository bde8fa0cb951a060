/* Stacked bars for the rows of a report, and for the runs of a comparison. */
#include "base/clock.h"
#include "metrics/loss.h"
#include "render/common/numbers.h"
#include "render/common/parallel_words.h"
#include "render/common/rows.h"
#include "render/figures/charts/charts.h"
#include "render/figures/charts/compared.h"
#include "render/figures/parts/bars.h"

#include <math.h>

enum {
    DEFAULT_ROWS = 10,
    DEFAULT_COMPARED_ROWS = 6,
    DEFAULT_LEVEL = 2,
};

static const char *percent(TdSheet *sheet, double value) {
    return isnan(value) ? NULL : td_scene_keep(sheet->scene, td_fixed(value, 1).text);
}

static void add_row(TdSheet *sheet, TdBarChart *chart, TdBarKind kind, const char *name,
                    const TdRow *row) {
    int sort = td_find_quantity(chart->nodes, chart->n_nodes, sheet->options->sort);
    TdBar bar = {.kind = kind,
                 .name = name,
                 .marks = td_shown_marks(row, chart->n_nodes),
                 .values = row->values,
                 .activity = kind == TD_BAR_PLAIN ? row->activity : TD_USEFUL,
                 .activities = kind == TD_BAR_PLAIN ? row->activities : NULL,
                 .time = kind == TD_BAR_PLAIN ? row->share : NAN,
                 .cells = {percent(sheet, row->share)}};
    if (sort >= 0)
        bar.cells[1] = percent(sheet, td_slots_lost(row->share, &row->values[sort]));
    bar.cells[sort >= 0 ? 2 : 1] = td_scene_keep(sheet->scene, td_grouped(row->samples).text);
    g_array_append_val(chart->bars, bar);
}

static void add_rows(TdSheet *sheet, TdBarChart *chart, const TdReport *report,
                     const TdCore *core) {
    g_autoptr(GArray) ranks = td_select_rows(core, sheet->options, DEFAULT_ROWS);
    g_auto(GStrv) titles = td_chosen_titles(core, ranks);
    for (guint i = 0; i < ranks->len; i++)
        add_row(sheet, chart, TD_BAR_PLAIN, td_scene_keep(sheet->scene, titles[i]),
                td_core_row(core, g_array_index(ranks, size_t, i)));

    const TdRow *rest = td_core_rest(core, (const size_t *)ranks->data, ranks->len);
    size_t others = core->n_rows - ranks->len;
    if (rest)
        add_row(sheet, chart, TD_BAR_PLAIN,
                td_scene_printf(sheet->scene, "(%s other%s)", td_grouped(others).text,
                                others == 1 ? "" : "s"),
                rest);
    /* A long tail would dwarf the time of every row that has a name. */
    if (rest && rest->weight > td_core_row(core, 0)->weight)
        g_array_index(chart->bars, TdBar, chart->bars->len - 1).time = NAN;
    if (report->children)
        td_sheet_note(sheet, "Each row includes its callees, so shares add up to more than 100%.");
}

bool td_draw_breakdown(TdSheet *sheet, const TdReport *report, const TdCore *core, GError **error) {
    const TdBindingInfo *info = core->info;
    bool has_rows = td_has_rows(report, core);
    if (!has_rows && info->n_nodes == 0)
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "a breakdown needs top-down events or sampled rows, and there are neither");
    g_autoptr(GArray) bars = g_array_new(false, false, sizeof(TdBar));
    TdBarChart chart = {.nodes = info->quantities,
                        .n_nodes = info->n_nodes,
                        .level = td_shown_level(sheet->options, DEFAULT_LEVEL),
                        .name_heading = has_rows ? td_row_heading(report->by) : "",
                        .time_title =
                            td_scene_printf(sheet->scene, "%% of %s", td_weight_title(core)),
                        .bars = bars};
    int sort = td_find_quantity(chart.nodes, chart.n_nodes, sheet->options->sort);
    if (has_rows) {
        chart.headings[0] = td_share_heading(core);
        chart.headings[1] = sort >= 0 ? "Lost %" : NULL;
        chart.headings[sort >= 0 ? 2 : 1] = sheet->narrow ? NULL : "Samples";
        add_rows(sheet, &chart, report, core);
    }
    if (has_rows && sort >= 0)
        td_sheet_note(sheet,
                      td_scene_printf(sheet->scene,
                                      "Rows are ranked by Lost: their time share multiplied by %s.",
                                      chart.nodes[sort].title));
    if (info->n_nodes > 0)
        add_row(sheet, &chart, TD_BAR_STRONG, td_whole_title(core), core->whole);
    td_draw_bars(sheet, &chart);
    return true;
}

/* In percent, and marked if it is not significant. */
static const char *time_change(TdSheet *sheet, const TdComparedRow *row, size_t run) {
    const TdComparedCell *cell = &row->cells[run];
    double change = 100 * cell->delta_weight / row->cells[0].weight;
    if (run == 0 || !cell->row || !row->cells[0].row || !isfinite(change))
        return run > 0 && cell->row && !row->cells[0].row ? "new" : NULL;
    return td_sheet_marked(
        sheet, td_scene_printf(sheet->scene, "%s%%", td_signed(change, fabs(change) < 10).text),
        cell->weight_significant ? 0 : 1U << TD_MARK_INSIGNIFICANT);
}

/* Which node moved most is of no interest unless it really moved. */
static const char *node_change(TdSheet *sheet, const TdQuantity *node, const TdChange *change) {
    if (isnan(change->delta))
        return NULL;
    if (!change->significant && !sheet->options->sort)
        return "no clear shift";
    return td_scene_printf(sheet->scene, "%s %s", td_sheet_title(sheet, node),
                           td_change_text(sheet, node, change));
}

static void add_runs(TdSheet *sheet, TdBarChart *chart, const TdComparedCore *core,
                     const TdComparedRow *row, TdBarKind kind) {
    int node = td_compared_node(core, row, sheet->options->sort);
    for (size_t run = 0; run < core->n_runs; run++) {
        const TdComparedCell *cell = &row->cells[run];
        TdBar bar = {.kind = kind, .name = core->runs[run].label, .time = NAN, .cells = {"–"}};
        if (cell->row) {
            bar.marks = td_shown_marks(cell->row, core->n_nodes);
            bar.values = td_compared_values(sheet, core, cell);
            bar.activity = cell->row->label ? cell->row->activity : TD_USEFUL;
            bar.activities = cell->row->label ? cell->row->activities : NULL;
            /* Cycles and nanoseconds have no common scale. */
            const char *unit = core->cores[run]->info->weight_name;
            const char *first = td_first_core(core)->info->weight_name;
            bool usual = td_is_clock(unit) ? td_is_clock(first) : g_str_equal(unit, first);
            bool named = !usual && !td_is_clock(unit);
            double weight = td_core_amount(core->cores[run], cell->weight);
            bar.time = !usual ? NAN : td_is_clock(unit) ? weight / 1e6 : weight;
            bar.cells[0] =
                td_scene_printf(sheet->scene, "%s%s%s", td_amount(weight, unit, false).text,
                                named ? " " : "", named ? unit : "");
            bar.cells[1] = time_change(sheet, row, run);
        }
        if (cell->row && node >= 0 && run > 0)
            bar.cells[2] = node_change(sheet, &core->quantities[node], &cell->changes[node]);
        g_array_append_val(chart->bars, bar);
    }
}

static TdBarChart compared_chart(TdSheet *sheet, const TdComparedCore *core, GArray *bars) {
    const char *weight = td_weight_title(td_first_core(core));
    bool clock = td_is_clock(td_first_core(core)->info->weight_name);
    for (size_t run = 0; run < core->n_runs; run++)
        if (core->runs[run].repeats > 1)
            td_sheet_note(sheet,
                          "A run with repeats shows their mean, and allows for their spread.");
    bool absolute = sheet->options->absolute && core->n_nodes > 0;
    if (absolute)
        td_sheet_note(sheet, td_scene_printf(
                                 sheet->scene,
                                 "A bar's length is its %s, of which each category has its share.",
                                 weight));
    const char *title = g_str_equal(weight, "cycles") ? "Cycles" : weight;
    return (TdBarChart){.nodes = core->quantities,
                        .n_nodes = core->n_nodes,
                        .level = td_shown_level(sheet->options, DEFAULT_LEVEL),
                        .name_heading = "",
                        .headings = {td_sheet_cut(sheet, TD_SMALL, title, 40),
                                     sheet->options->no_changes ? NULL : "Change",
                                     core->n_nodes ? "Shift in points" : NULL},
                        .time_title = clock ? "CPU time (ms)" : title,
                        .bars = bars,
                        .absolute = absolute};
}

static void draw_runs(TdSheet *sheet, const TdComparedCore *core) {
    g_autoptr(GArray) bars = g_array_new(false, false, sizeof(TdBar));
    TdBarChart chart = compared_chart(sheet, core, bars);
    chart.name_heading = "Run";
    /* The runs of a suite are different programs, whose times say nothing of each other. */
    if (!core->alike) {
        chart.headings[1] = NULL;
        chart.level = td_shown_level(sheet->options, 1);
    }
    add_runs(sheet, &chart, core, core->whole, TD_BAR_PLAIN);
    if (core->whole == &core->useful)
        chart.time_title = td_scene_printf(sheet->scene, "%s of the useful work", chart.time_title);
    if (core->whole == &core->useful && !sheet->page)
        td_sheet_note(sheet,
                      "Breakdowns and their times are of the useful work, without the waiting.");
    td_draw_bars(sheet, &chart);
}

static void draw_rows(TdSheet *sheet, const TdComparedCore *core) {
    g_autoptr(GArray) bars = g_array_new(false, false, sizeof(TdBar));
    TdBarChart chart = compared_chart(sheet, core, bars);

    g_autoptr(GArray) chosen = td_select_compared_rows(core, sheet->options, DEFAULT_COMPARED_ROWS);
    g_auto(GStrv) titles = td_compared_titles(core, chosen);
    for (guint i = 0; i < chosen->len; i++) {
        const TdComparedRow *row = &core->rows[g_array_index(chosen, size_t, i)];
        TdBar heading = {.kind = TD_BAR_HEADING, .name = titles[i], .time = NAN};
        g_array_append_val(bars, heading);
        add_runs(sheet, &chart, core, row, TD_BAR_MEMBER);
    }
    td_draw_bars(sheet, &chart);
}

bool td_check_absolute(const TdRenderOptions *options, const TdComparedCore *core, GError **error) {
    for (size_t run = 1; options->absolute && run < core->n_runs; run++)
        if (core->unlikeness[run] != TD_ALIKE && core->unlikeness[run] != TD_UNLIKE_CORES)
            return td_fail(error, TD_ERROR_UNSUPPORTED,
                           "--absolute draws times, and those of %s and %s cannot be compared; "
                           "tdreport compare without -o says why",
                           core->runs[0].label, core->runs[run].label);
    return true;
}

bool td_draw_compared_breakdown(TdSheet *sheet, const TdComparedCore *core,
                                G_GNUC_UNUSED GError **error) {
    bool by_row = !sheet->page && core->n_rows > 0 && (sheet->options->top || sheet->options->sort);
    (by_row ? draw_rows : draw_runs)(sheet, core);
    return true;
}

void td_draw_compared_rows(TdSheet *sheet, const TdComparedCore *core) {
    if (core->n_rows == 0 || !(core->alike || sheet->options->top))
        return;
    td_sheet_heading(
        sheet, td_scene_printf(sheet->scene, "Hottest %s", td_row_plural(core->runs->report->by)),
        td_scene_printf(sheet->scene, "Changes are against %s", core->runs->label));
    draw_rows(sheet, core);
}
