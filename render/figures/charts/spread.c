/* How the recordings of a merged report differ: a dot for each, on a line for each category. */
#include "render/common/numbers.h"
#include "render/common/parallel_words.h"
#include "render/common/sentences.h"
#include "render/figures/charts/charts.h"
#include "render/figures/parts/stack.h"

#include <math.h>

enum {
    LINE_HEIGHT = 13,
    MOST_OUTLIERS = 6,
    TIME = -1, /* in place of a node */
};

/* Time is drawn as a percentage of the longest. */
static double position_of(const TdRanks *ranks, const TdRank *rank, int node) {
    return node == TIME ? 100 * (double)rank->work / ranks->work.max : rank->row.values[node].value;
}

static void draw_outlier(TdSheet *sheet, double x, double y) {
    td_scene_line(sheet->scene, (TdLine){x - 2, y - 2, x + 2, y + 2}, TD_INK, 0.9);
    td_scene_line(sheet->scene, (TdLine){x - 2, y + 2, x + 2, y - 2}, TD_INK, 0.9);
}

static void draw_ranks(TdSheet *sheet, const TdAxis *axis, const TdRanks *ranks, int node,
                       TdColour colour) {
    for (size_t i = 0; i < ranks->n_ranks; i++) {
        const TdRank *rank = &ranks->ranks[i];
        double position = position_of(ranks, rank, node), x = td_axis_x(axis, position);
        /* Ranks run from top to bottom, so that equal ones do not hide each other. */
        double y = sheet->y + 2.5 + (LINE_HEIGHT - 5) * ((double)i + 0.5) / (double)ranks->n_ranks;
        if (isnan(position))
            continue;
        if (rank->n_deviations > 0)
            draw_outlier(sheet, x, y);
        else
            td_scene_box(sheet->scene, (TdRect){x - 1, y - 1, 2, 2}, colour, rank->row.name);
    }
}

static const char *range_text(TdSheet *sheet, const TdCore *core, int node) {
    if (node == TIME && !core->weight_known)
        return "";
    TdSpread spread = node == TIME ? core->ranks->work : core->ranks->values[node];
    const double values[] = {spread.median, spread.min, spread.max};
    TdNumber texts[G_N_ELEMENTS(values)];
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        texts[i] = node == TIME ? td_amount(values[i], core->info->weight_name, false)
                                : td_fixed(values[i], 1);
    return td_scene_printf(sheet->scene, "%s (%s–%s)", texts[0].text, texts[1].text, texts[2].text);
}

static void draw_line(TdSheet *sheet, const TdAxis *axis, const TdCore *core, int node) {
    const TdRanks *ranks = core->ranks;
    const TdQuantity *nodes = core->info->quantities;
    double middle = sheet->y + LINE_HEIGHT / 2.0;
    const char *title = node == TIME ? td_weight_title(core) : td_sheet_title(sheet, &nodes[node]);
    td_scene_text(sheet->scene, td_pen(sheet->body, TD_INK), sheet->left, middle,
                  td_sheet_cut(sheet, sheet->body, title, axis->x - sheet->left - 3));
    td_scene_box(sheet->scene, (TdRect){axis->x, sheet->y + 1, axis->width, LINE_HEIGHT - 2},
                 TD_PANEL, NULL);
    td_draw_gridlines(sheet, axis, sheet->y, sheet->y + LINE_HEIGHT);
    TdColour colour = node == TIME ? TD_TIME_COLOUR : td_node_colour(nodes, (size_t)node);
    draw_ranks(sheet, axis, ranks, node, td_colour_mix(colour, TD_INK, 0.15));

    const char *range = range_text(sheet, core, node);
    if (td_text_width(TD_SMALL, range) <= sheet->right - axis->x - axis->width - 3)
        td_scene_text(sheet->scene, (TdPen){TD_SMALL, TD_INK, TD_ALIGN_RIGHT}, sheet->right, middle,
                      range);
    sheet->y += LINE_HEIGHT;
}

static void list_outliers(TdSheet *sheet, const TdCore *core) {
    const TdRanks *ranks = core->ranks;
    size_t count = 0;
    double x = sheet->left + 9;
    for (size_t i = 0; i < ranks->n_ranks; i++) {
        const TdRank *rank = &ranks->ranks[i];
        if (rank->n_deviations == 0 || count++ >= MOST_OUTLIERS)
            continue;
        g_autofree char *reason = td_outlier_text(core, rank);
        draw_outlier(sheet, sheet->left + 2.5, sheet->y + sheet->body.size * TD_LEADING / 2);
        sheet->y += td_sheet_wrap(sheet, td_pen(sheet->body, TD_INK), x, sheet->y, sheet->right - x,
                                  td_scene_printf(sheet->scene, "%s: %s", rank->row.name, reason));
    }
    if (count > MOST_OUTLIERS)
        td_sheet_paragraph(sheet, sheet->body, TD_MUTED,
                           td_scene_printf(sheet->scene, "%zu stand out in all.", count));
}

void td_draw_spread(TdSheet *sheet, const TdCore *core) {
    if (!core->ranks)
        return;
    double width = td_sheet_width(sheet), ranges = width > 400 ? 92 : width > 200 ? 80 : 4;
    double titles = MIN(sheet->body.size * 8.6, width * 0.42);
    TdAxis axis = {sheet->left + titles, width - titles - ranges, 100};
    td_sheet_heading(sheet,
                     td_scene_printf(sheet->scene, "%s across %s recordings",
                                     td_core_waits(core) ? TD_USEFUL_WORK : "Spread",
                                     td_grouped(core->ranks->n_ranks).text),
                     "A dot for each, with their median and range");
    for (size_t i = 0; i < core->info->n_nodes; i++)
        if (core->info->quantities[i].parent < 0 && !isnan(core->ranks->values[i].median))
            draw_line(sheet, &axis, core, (int)i);
    draw_line(sheet, &axis, core, TIME);
    td_draw_axis(sheet, &axis,
                 td_scene_printf(sheet->scene, "%s%s as %% of the longest",
                                 core->info->n_nodes
                                     ? td_scene_printf(sheet->scene, "%s; ",
                                                       td_unit_words(core->info->quantities->unit))
                                     : "",
                                 td_weight_title(core)));
    list_outliers(sheet, core);
}
