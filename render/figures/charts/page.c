/* Which sections a page has, and in what order. */
#include "render/common/rows.h"
#include "render/figures/charts/charts.h"
#include "render/figures/charts/compared.h"

bool td_draw_page(TdSheet *sheet, const TdReport *report, const TdCore *core, GError **error) {
    td_draw_overview(sheet, report, core);
    td_draw_findings(sheet, core);
    td_draw_spread(sheet, core);
    bool has_rows = core->n_rows > 0 && report->by != TD_BY_TOTAL;
    if (has_rows && core->info->n_nodes > 0) {
        td_sheet_heading(
            sheet, td_scene_printf(sheet->scene, "Hottest %s", td_row_plural(report->by)), NULL);
        td_draw_breakdown(sheet, report, core, NULL);
    }
    if (td_shows_timeline(report, core, sheet->options))
        td_draw_timeline(sheet, report, core, NULL);
    /* Without samples there is no flame graph to miss, unless an option asks for one. */
    bool drawn = td_draw_flame(sheet, report, core, sheet->options->weight ? error : NULL);
    if (has_rows)
        td_draw_hotspots(sheet, report, core);
    return drawn || !sheet->options->weight;
}

static void draw_summaries(TdSheet *sheet, const TdComparedCore *core) {
    td_sheet_heading(sheet, "What changed", NULL);
    for (size_t run = 1; run < core->n_runs; run++) {
        sheet->y += run > 1 ? 3 : 0;
        if (core->summaries[run])
            td_sheet_paragraph(sheet, sheet->body, TD_INK,
                               td_scene_printf(sheet->scene, "%s", core->summaries[run]));
    }
}

bool td_draw_compared_page(TdSheet *sheet, const TdComparedCore *core, GError **error) {
    bool alike = td_runs_are_alike(core), asked = sheet->options->weight;
    td_sheet_heading(sheet, "Whole program", NULL);
    td_draw_compared_breakdown(sheet, core, NULL);
    if (alike)
        draw_summaries(sheet, core);
    td_draw_compared_table(sheet, core);
    td_draw_compared_rows(sheet, core);
    bool drawn = (alike || asked) && td_draw_compared_flame(sheet, core, asked ? error : NULL);
    return drawn || !asked;
}
