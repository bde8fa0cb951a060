/* Which sections a page has, and in what order. */
#include "render/common/parallel_words.h"
#include "render/common/rows.h"
#include "render/common/sentences.h"
#include "render/document/comparison_tables.h"
#include "render/document/parallel_tables.h"
#include "render/document/report_tables.h"
#include "render/figures/charts/charts.h"
#include "render/figures/charts/compared.h"
#include "render/figures/charts/header.h"
#include "render/figures/parts/table.h"

static void draw_hotspots(TdSheet *sheet, const TdReport *report, const TdCore *core) {
    g_autoptr(TdDocument) document = td_document_new(sheet->options, TD_FOR_FIGURE);
    td_add_hotspot_tables(&(TdCoreSection){document, report, core});
    td_add_mix_table(&(TdCoreSection){document, report, core});
    td_add_balance_table(&(TdCoreSection){document, report, core});
    td_draw_tables(sheet, document);
}

void td_draw_waits(TdSheet *sheet, const TdReport *report) {
    g_autoptr(TdDocument) document = td_document_new(sheet->options, TD_FOR_FIGURE);
    td_add_wait_table(document, report);
    td_add_sleep_table(document, report);
    td_draw_tables(sheet, document);
}

void td_draw_elapsed(TdSheet *sheet, const TdComparison *comparison) {
    g_autoptr(TdDocument) document = td_document_new(sheet->options, TD_FOR_FIGURE);
    td_add_elapsed_table(document, comparison);
    td_draw_tables(sheet, document);
}

bool td_draw_page(TdSheet *sheet, const TdReport *report, const TdCore *core, GError **error) {
    if (!td_has_only_timer(report))
        td_draw_overview(sheet, report, core);
    td_draw_findings(sheet, core);
    td_draw_spread(sheet, core);
    bool has_rows = td_has_rows(report, core);
    if (has_rows && td_rows_have_nodes(report, core)) {
        td_sheet_heading(
            sheet, td_scene_printf(sheet->scene, "Hottest %s", td_row_plural(report->by)), NULL);
        td_draw_breakdown(sheet, report, core, NULL);
    }
    td_draw_memory(sheet, report, core);
    if (td_shows_timeline(report, core, sheet->options))
        td_draw_timeline(sheet, report, core, NULL);
    /* Without samples there is no flame graph to miss, unless an option asks for one. */
    bool drawn = td_draw_flame(sheet, report, core, sheet->options->weight ? error : NULL);
    if (has_rows)
        draw_hotspots(sheet, report, core);
    return drawn || !sheet->options->weight;
}

static void draw_summaries(TdSheet *sheet, const TdComparedCore *core) {
    td_sheet_heading(sheet, "What changed", NULL);
    for (size_t run = 1; run < core->n_runs; run++) {
        sheet->y += run > 1 ? 3 : 0;
        td_sheet_paragraph(
            sheet, sheet->body, TD_INK,
            td_scene_take(sheet->scene, td_summary_text(core, run, &td_room_in_sentence)));
    }
}

void td_draw_changes(TdSheet *sheet, const TdComparedCore *core, const TdComparedRow *row) {
    g_autoptr(TdDocument) document = td_document_new(sheet->options, TD_FOR_FIGURE);
    g_auto(GStrv) labels = td_short_labels(core->runs, core->n_runs);
    TdComparedSection section = {document, core, td_first_core(core), labels};
    /* Changes between the programs of a suite mean little. */
    if (sheet->page && core->n_nodes > 0 && !core->alike)
        td_add_run_table(&section);
    else
        td_add_change_table(&section, row, "Side by side");
    td_draw_tables(sheet, document);
}

bool td_draw_compared_page(TdSheet *sheet, const TdComparedCore *core, GError **error) {
    bool alike = core->alike, asked = sheet->options->weight;
    td_sheet_heading(sheet, td_compared_whole_title(core), NULL);
    td_draw_compared_breakdown(sheet, core, NULL);
    if (alike)
        draw_summaries(sheet, core);
    td_draw_changes(sheet, core, core->whole);
    td_draw_compared_rows(sheet, core);
    bool drawn = (alike || asked) && td_draw_compared_flame(sheet, core, asked ? error : NULL);
    return drawn || !asked;
}
