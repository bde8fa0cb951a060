/* The top of a page: the whole program's breakdown, its metrics, and the findings. */
#include "render/common/numbers.h"
#include "render/common/parallel_words.h"
#include "render/common/rows.h"
#include "render/common/sentences.h"
#include "render/figures/charts/charts.h"
#include "render/figures/parts/stack.h"

#include <math.h>

enum {
    CARD_GAP = 12,
    LEAST_CARD_WIDTH = 96,
    WIDEST_CARD = 170,
    CHILD_HEIGHT = 10,
};

static bool is_listed(const TdSheet *sheet, const TdCore *core, size_t node, int parent) {
    const TdQuantity *quantity = &core->info->quantities[node];
    return quantity->parent == parent && !isnan(core->whole->values[node].value) &&
           (parent < 0 || td_level_shows(quantity, sheet->options, 2));
}

static int count_children(const TdSheet *sheet, const TdCore *core, int parent) {
    int count = 0;
    for (size_t i = 0; i < core->info->n_nodes; i++)
        count += is_listed(sheet, core, i, parent);
    return count;
}

static const char *flag_of(TdSheet *sheet, const TdRow *row, size_t node) {
    return td_sheet_marked(sheet, "", (TdMarks)row->values[node].flagged << TD_MARK_FLAGGED);
}

static void draw_child(TdSheet *sheet, const TdCore *core, size_t node, TdRect line) {
    const TdQuantity *nodes = core->info->quantities;
    double middle = line.y + line.height / 2, end = line.x + line.width - 3;
    const char *flag = flag_of(sheet, core->whole, node);
    TdFont font = *flag ? TD_SMALL_BOLD : TD_SMALL;
    const char *number =
        td_scene_printf(sheet->scene, "%s%%", td_fixed(core->whole->values[node].value, 1).text);
    td_paint_node(sheet, (TdRect){line.x, middle - TD_SWATCH / 2.0, TD_SWATCH, TD_SWATCH}, nodes,
                  node, 0, td_describe_value(sheet, &nodes[node], core->whole->values[node]));
    td_scene_text(sheet->scene, td_pen(font, TD_INK), end, middle, flag);
    end -= td_scene_text(sheet->scene, (TdPen){font, TD_INK, TD_ALIGN_RIGHT}, end, middle, number);
    double x = line.x + TD_SWATCH + 3;
    td_scene_text(sheet->scene, td_pen(TD_SMALL, TD_INK), x, middle,
                  td_sheet_cut(sheet, TD_SMALL, td_sheet_title(sheet, &nodes[node]), end - x - 2));
}

static double figure_size(const TdSheet *sheet) {
    return sheet->narrow ? 12 : 17;
}

static void draw_card(TdSheet *sheet, const TdCore *core, size_t node, TdRect card) {
    const TdQuantity *nodes = core->info->quantities;
    TdValue value = core->whole->values[node];
    td_paint_box(sheet, (TdRect){card.x, card.y, card.width, sheet->scene->grey ? 5 : 2.5},
                 td_node_paint(sheet, nodes, node), td_describe_value(sheet, &nodes[node], value));
    double y = card.y + 10.5;
    td_scene_text(
        sheet->scene, td_pen(sheet->strong, TD_INK), card.x, y,
        td_sheet_cut(sheet, sheet->strong, td_sheet_title(sheet, &nodes[node]), card.width));

    TdFont large = {figure_size(sheet), true};
    y += 7 + large.size / 2;
    const char *figure = td_scene_printf(sheet->scene, "%s%%%s", td_fixed(value.value, 1).text,
                                         flag_of(sheet, core->whole, node));
    double x = card.x + 3 +
               td_scene_text(sheet->scene, td_pen(large, TD_INK), card.x, y,
                             td_sheet_cut(sheet, large, figure, card.width));
    const char *interval = td_scene_printf(sheet->scene, "%s–%s", td_fixed(value.low, 1).text,
                                           td_fixed(value.high, 1).text);
    if (td_has_interval(value) && x + td_text_width(TD_SMALL, interval) <= card.x + card.width)
        td_scene_text(sheet->scene, td_pen(TD_SMALL, TD_MUTED), x,
                      y + (large.size - TD_SMALL_SIZE) * 0.33, interval);

    y += large.size / 2 + 2;
    for (size_t i = node + 1; i < core->info->n_nodes; i++)
        if (is_listed(sheet, core, i, (int)node)) {
            draw_child(sheet, core, i, (TdRect){card.x, y, card.width, CHILD_HEIGHT});
            y += CHILD_HEIGHT;
        }
}

static void draw_cards(TdSheet *sheet, const TdCore *core) {
    double room = td_sheet_width(sheet) + CARD_GAP;
    int count = MAX(count_children(sheet, core, -1), 1);
    int most = MAX((int)(room / (LEAST_CARD_WIDTH + CARD_GAP)), 1);
    int lines = (count + most - 1) / most, columns = (count + lines - 1) / lines;
    double width = MIN(room / columns - CARD_GAP, WIDEST_CARD);
    TdFlow flow = {.sheet = sheet};
    for (size_t i = 0; i < core->info->n_nodes; i++) {
        if (!is_listed(sheet, core, i, -1))
            continue;
        double height =
            26 + figure_size(sheet) + CHILD_HEIGHT * count_children(sheet, core, (int)i);
        draw_card(sheet, core, i, td_flow_place(&flow, width, height, CARD_GAP));
    }
    td_flow_end_line(&flow);
}

/* Level 1, over a thinner bar of level 2. */
static void draw_whole_bar(TdSheet *sheet, const TdCore *core) {
    const TdBindingInfo *info = core->info;
    g_auto(TdStack) upper = {0}, lower = {0};
    td_stack_init(&upper, info->quantities, info->n_nodes, 1);
    td_stack_init(&lower, info->quantities, info->n_nodes, sheet->options->level == 1 ? 1 : 2);
    TdMarks marks = td_row_marks(core->whole);
    guint n_upper = td_stack_split(&upper, core->whole->values)->len;
    bool deeper = td_stack_split(&lower, core->whole->values)->len > n_upper;
    td_stack_make_room(&upper, core->whole->values, marks, !sheet->options->no_whiskers);
    upper.extent = lower.extent = MAX(upper.extent, lower.extent);

    TdRect rect = {sheet->left, sheet->y, td_sheet_width(sheet),
                   MAX(sheet->narrow ? 12 : 16, 10.0 * (double)upper.n_lanes)};
    td_scene_box(sheet->scene,
                 (TdRect){rect.x, rect.y, rect.width * 100 / upper.extent, rect.height}, TD_PANEL,
                 NULL);
    rect.height += td_stack_whisker_height(&upper);
    td_stack_draw(&upper, sheet, rect, core->whole->values, marks, td_whole_title(core),
                  TD_STACK_NAMED);
    sheet->y += rect.height;
    if (deeper) {
        rect = (TdRect){rect.x, sheet->y + 1, rect.width, 6};
        td_stack_draw(&lower, sheet, rect, core->whole->values, marks, td_whole_title(core),
                      TD_STACK_BARE);
        sheet->y += 1 + rect.height;
    }
    sheet->y += 9;
}

/* Beside a breakdown it is a detail; without one it is the main figure. */
static void draw_metric(TdFlow *flow, bool detail, const char *label, const char *value) {
    TdSheet *sheet = flow->sheet;
    if (!detail) {
        td_flow_fact(flow, label, (TdFont){sheet->body.size + 4, true}, value);
        return;
    }
    double room = td_sheet_width(sheet);
    label = td_sheet_cut(sheet, sheet->body, label, room * 0.7);
    double offset = td_text_width(sheet->body, label) + 3;
    double width = MIN(td_text_width(sheet->strong, value) + 0.01, room - offset);
    TdRect place =
        td_flow_place(flow, offset + width, td_wrapped_height(sheet->strong, width, value), 14);
    td_sheet_wrap(sheet, td_pen(sheet->body, TD_MUTED), place.x, place.y, offset, label);
    td_sheet_wrap(sheet, td_pen(sheet->strong, TD_INK), place.x + offset, place.y, width, value);
}

void td_draw_metrics(TdSheet *sheet, const TdReport *report, const TdCore *core, const TdRow *row) {
    const TdBindingInfo *info = core->info;
    TdFlow flow = {.sheet = sheet};
    if (info->n_nodes > 0)
        draw_metric(&flow, true, "Bottleneck",
                    td_scene_take(sheet->scene, td_verdict_text(core, row)));
    for (size_t i = info->n_nodes; i < info->n_quantities; i++) {
        const TdQuantity *metric = &info->quantities[i];
        if (!isnan(row->values[i].value))
            draw_metric(&flow, info->n_nodes > 0, td_sheet_title(sheet, metric),
                        td_scene_printf(sheet->scene, "%s%s",
                                        td_in_unit(row->values[i].value, metric->unit).text,
                                        td_unit_words(metric->unit)));
    }
    for (size_t i = 0; info->n_nodes == 0 && i < report->n_events; i++)
        if (td_core_lists_event(report, core, i))
            draw_metric(&flow, false, report->events[i].name,
                        td_amount((double)row->counts[i], report->events[i].name, false).text);
    td_flow_end_line(&flow);
    sheet->y -= 2;
}

void td_draw_overview(TdSheet *sheet, const TdReport *report, const TdCore *core) {
    const TdBindingInfo *info = core->info;

    td_sheet_heading(
        sheet,
        td_sheet_marked(sheet, td_whole_title(core),
                        td_shown_marks(core->whole, info->n_quantities)),
        info->n_nodes
            ? td_scene_printf(sheet->scene, "%s%s", td_unit_title(info->quantities->unit),
                              td_has_interval(core->whole->values[0]) ? ", with 95% intervals" : "")
            : NULL);
    if (info->n_nodes > 0) {
        draw_whole_bar(sheet, core);
        draw_cards(sheet, core);
    }
    td_draw_metrics(sheet, report, core, core->whole);
}

static bool repeats_advice(const TdCore *core, const TdFindings *findings, size_t index) {
    const char *advice = td_finding_advice(core, &findings->items[index]);
    for (size_t i = 0; i < index; i++)
        if (g_strcmp0(td_finding_advice(core, &findings->items[i]), advice) == 0)
            return true;
    return false;
}

/* The row's name leads in bold, and shortened, or a C++ name could fill the page. */
static void draw_finding(TdSheet *sheet, const TdCore *core, const TdFinding *finding,
                         const char *label, double x, bool with_advice) {
    double width = sheet->right - x, indent = 0;
    if (finding->row->label)
        indent = td_scene_text(sheet->scene, td_pen(sheet->strong, TD_INK), x,
                               sheet->y + sheet->body.size * TD_LEADING / 2, label);
    if (indent > 0)
        td_scene_hover(sheet->scene, finding->row->name);
    g_autofree char *rest = td_finding_text(core, finding, finding->row->label ? "" : label);
    sheet->y +=
        td_sheet_run_on(sheet, td_pen(sheet->body, TD_INK), x, sheet->y, width, indent, rest);
    const char *advice = td_finding_advice(core, finding);
    if (advice && with_advice)
        sheet->y += td_sheet_wrap(sheet, td_pen(sheet->body, TD_MUTED), x, sheet->y, width, advice);
}

void td_draw_findings(TdSheet *sheet, const TdCore *core) {
    TdFindings findings = td_core_findings(core);
    td_name_waiting_callers(core, &findings);
    if (findings.count == 0)
        return;
    td_sheet_heading(sheet, "Findings", NULL);
    double x = sheet->left + TD_SWATCH + 5;
    const char *labels[TD_MOST_FINDINGS] = {0};
    for (size_t i = 0; i < findings.count; i++)
        labels[i] = td_finding_name(&findings.items[i]);
    td_sheet_names(sheet, sheet->strong, labels, NULL, findings.count, MIN(sheet->right - x, 220));
    for (size_t i = 0; i < findings.count; i++) {
        TdSwatch swatch = findings.items[i].kind == TD_FINDING_BOTTLENECK
                              ? td_node_swatch(core->info->quantities, findings.items[i].node)
                          : findings.items[i].kind == TD_FINDING_WAITING
                              ? td_node_swatch(td_time_parts, findings.items[i].activity)
                              : (TdSwatch){TD_TIME_COLOUR, TD_PATTERN_SOLID};
        sheet->y += i ? 4 : 0;
        td_paint_swatch(sheet, sheet->left, sheet->y + sheet->body.size * TD_LEADING / 2,
                        td_swatch_paint(sheet, swatch));
        draw_finding(sheet, core, &findings.items[i], labels[i], x,
                     !repeats_advice(core, &findings, i));
    }
}
