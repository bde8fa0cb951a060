/* Stacked bars of memory samples, or of their latency, by level. */
#include "render/common/rows.h"
#include "render/figures/charts/charts.h"
#include "render/figures/parts/bars.h"
#include "render/figures/parts/table.h"
#include "render/memory/rows.h"
#include "render/memory/tables.h"
#include "render/memory/words.h"

#include <math.h>

typedef struct {
    const char *name;
    const TdCore *core;
    const TdMemory *memory; /* or NULL */
    TdBarKind kind;
} Entry;

/* Levels pass for the nodes of a tree one deep. Gives their number. */
static size_t list_levels(const Entry *entries, size_t n_entries, bool of_latency,
                          TdQuantity *nodes, TdMemoryLevel *levels) {
    size_t count = 0;
    for (TdMemoryLevel level = 0; level < TD_N_LEVELS; level++) {
        bool used = false;
        for (size_t i = 0; i < n_entries; i++)
            used |= td_level_percent(entries[i].memory, level, of_latency) > 0;
        if (!used)
            continue;
        TdSwatch swatch = td_level_swatch(level);
        levels[count] = level;
        nodes[count++] = (TdQuantity){.id = td_level_id(level),
                                      .title = td_level_title(level),
                                      .parent = -1,
                                      .level = 1,
                                      .unit = TD_UNIT_PERCENT,
                                      .colour = swatch.colour,
                                      .pattern = swatch.pattern,
                                      .stacks = true};
    }
    return count;
}

static void add_notes(TdSheet *sheet, const Entry *entry, bool of_latency) {
    g_autofree char *threshold = td_threshold_words(entry->core);
    *threshold = g_ascii_toupper(*threshold);
    td_sheet_note(sheet, td_scene_printf(sheet->scene, "%s%s.", threshold,
                                         td_core_thresholds(entry->core).most
                                             ? ": faster loads were not sampled"
                                             : ""));
    if (!of_latency && entry->memory->all.loads && entry->memory->all.stores)
        td_sheet_note(sheet, "Loads and stores are counted together.");
}

static bool draw_entries(TdSheet *sheet, const char *heading, const Entry *entries,
                         size_t n_entries, bool of_latency, GError **error) {
    TdQuantity nodes[TD_N_LEVELS];
    TdMemoryLevel levels[TD_N_LEVELS];
    size_t n_nodes = list_levels(entries, n_entries, of_latency, nodes, levels);
    if (n_nodes == 0)
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "the chart needs memory samples%s; record with tdreport record --memory",
                       of_latency ? " that have latencies" : "");
    g_autoptr(GArray) bars = g_array_new(false, false, sizeof(TdBar));
    g_autofree TdValue *values = g_new(TdValue, n_entries * n_nodes);
    bool timed = false;
    for (size_t i = 0; i < n_entries; i++) {
        const Entry *entry = &entries[i];
        const TdAccessSums *sums = td_memory_sums(entry->memory);
        timed |= sums->timed > 0;
        for (size_t node = 0; node < n_nodes; node++)
            values[i * n_nodes + node] = (TdValue){
                td_level_percent(entry->memory, levels[node], of_latency), NAN, NAN, false};
        TdBar bar = {
            .kind = entry->kind,
            .name = entry->name,
            .marks = td_memory_marks(entry->memory),
            .values = &values[i * n_nodes],
            .time = NAN,
            .cells = {td_scene_keep(sheet->scene, td_grouped(sums->samples).text),
                      td_scene_keep(sheet->scene, td_cycles(td_mean_latency(sums)).text),
                      td_scene_keep(sheet->scene, td_cycles(sums->percentiles[TD_P95]).text)}};
        g_array_append_val(bars, bar);
        if (entry->memory)
            add_notes(sheet, entry, of_latency);
    }
    if (timed)
        td_sheet_note(sheet, "Mean and p95 are latencies in cycles.");
    td_draw_bars(sheet, &(TdBarChart){.nodes = nodes,
                                      .n_nodes = n_nodes,
                                      .level = 1,
                                      .name_heading = heading,
                                      .headings = {"Samples", timed ? "Mean" : NULL, "p95"},
                                      .axis_title = of_latency ? "% of sampled latency"
                                                               : "% of memory samples",
                                      .bars = bars});
    return true;
}

static bool draw_rows(TdSheet *sheet, const TdReport *report, const TdCore *core, bool of_latency,
                      GError **error) {
    g_auto(TdMemoryRows) rows = td_choose_memory_rows(core, sheet->options);
    g_autofree Entry *entries = g_new(Entry, rows.rows->len);
    for (size_t i = 0; i < rows.rows->len; i++)
        entries[i] = (Entry){td_scene_keep(sheet->scene, rows.titles[i]), core,
                             ((const TdRow *)rows.rows->pdata[i])->memory,
                             i + 1 < rows.rows->len ? TD_BAR_PLAIN : TD_BAR_STRONG};
    if (report->children)
        td_sheet_note(sheet, "Each row includes its callees.");
    return draw_entries(sheet, rows.n_chosen ? td_row_heading(report->by) : "", entries,
                        rows.rows->len, of_latency, error);
}

bool td_draw_levels(TdSheet *sheet, const TdReport *report, const TdCore *core, GError **error) {
    return draw_rows(sheet, report, core, sheet->options->chart == TD_CHART_LATENCY, error);
}

bool td_draw_compared_levels(TdSheet *sheet, const TdComparedCore *core, GError **error) {
    g_autofree Entry *entries = g_new(Entry, core->n_runs);
    for (size_t run = 0; run < core->n_runs; run++)
        entries[run] =
            (Entry){core->runs[run].label, core->cores[run],
                    core->cores[run] ? core->cores[run]->total.memory : NULL, TD_BAR_PLAIN};
    return draw_entries(sheet, "Run", entries, core->n_runs,
                        sheet->options->chart == TD_CHART_LATENCY, error);
}

void td_draw_memory(TdSheet *sheet, const TdReport *report, const TdCore *core) {
    if (core->total.memory) {
        bool of_latency = core->total.memory->all.latency > 0;
        td_sheet_heading(sheet, of_latency ? "Latency by level" : "Memory samples by level", NULL);
        draw_rows(sheet, report, core, of_latency, NULL);
    }
    g_autoptr(TdDocument) document = td_document_new(sheet->options, TD_FOR_FIGURE);
    td_add_memory_summaries(&(TdCoreSection){document, report, core});
    td_draw_tables(sheet, document);
}
