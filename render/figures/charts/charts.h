/* The charts and page sections of one core type. */
#pragma once

#include "render/figures/parts/sheet.h"

/* They fail where the data cannot give what the options ask for. */
typedef bool TdChartDrawer(TdSheet *sheet, const TdReport *report, const TdCore *core,
                           GError **error);
TdChartDrawer td_draw_page, td_draw_breakdown, td_draw_flame, td_draw_tree, td_draw_timeline;
TdChartDrawer td_draw_levels;

typedef bool TdComparedChartDrawer(TdSheet *sheet, const TdComparedCore *core, GError **error);
TdComparedChartDrawer td_draw_compared_page, td_draw_compared_breakdown, td_draw_compared_flame,
    td_draw_compared_tree, td_draw_compared_timeline, td_draw_scaled_breakdown,
    td_draw_compared_levels;

/* With --absolute, fails unless the runs' times are of the same thing. */
bool td_check_absolute(const TdRenderOptions *options, const TdComparedCore *core, GError **error);

/* For all core types together. */
void td_draw_parallel(TdSheet *sheet, const TdReport *report);
void td_draw_waits(TdSheet *sheet, const TdReport *report);
void td_draw_elapsed(TdSheet *sheet, const TdComparison *comparison);
/* The comparison must be one that `scales`. */
void td_draw_scaling(TdSheet *sheet, const TdComparison *comparison);

/* Parts of a page. Each draws nothing, not even its heading, if it has nothing to show. */
void td_draw_overview(TdSheet *sheet, const TdReport *report, const TdCore *core);
void td_draw_metrics(TdSheet *sheet, const TdReport *report, const TdCore *core, const TdRow *row);
void td_draw_findings(TdSheet *sheet, const TdCore *core);
void td_draw_memory(TdSheet *sheet, const TdReport *report, const TdCore *core);
void td_draw_spread(TdSheet *sheet, const TdCore *core);
/* Every measure of `row` in every run, as a table. */
void td_draw_changes(TdSheet *sheet, const TdComparedCore *core, const TdComparedRow *row);
void td_draw_compared_rows(TdSheet *sheet, const TdComparedCore *core);
