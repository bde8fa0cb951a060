/* Tables about the run as a whole. */
#include "base/text.h"
#include "metrics/verdict.h"
#include "render/common/names.h"
#include "render/common/numbers.h"
#include "render/common/parallel_words.h"
#include "render/common/rows.h"
#include "render/common/sentences.h"
#include "render/document/columns.h"
#include "render/document/report_tables.h"

#include <math.h>

enum {
    DEFAULT_THREADS = 10,
    DEFAULT_RANKS = 16,
};

/* A screen keeps the tree short. Below level 2 the terminal opens flagged nodes only. The page has
 * the whole tree elsewhere, and opens only the path to the bottleneck. */
static bool tree_shows(const TdCoreSection *section, const TdRow *row, size_t index) {
    const TdQuantity *nodes = section->core->info->quantities, *node = &nodes[index];
    const TdRenderOptions *options = section->document->options;
    TdPurpose purpose = section->document->purpose;
    if (!isfinite(row->values[index].value) || !td_level_shows(node, options, G_MAXINT))
        return false;
    if (node->parent < 0 || options->level > 0 || purpose == TD_FOR_MARKDOWN ||
        purpose == TD_FOR_PAPER)
        return true;
    if (purpose == TD_FOR_HTML)
        return td_lies_under(nodes, row->bound, node->parent);
    return node->level <= 2 ||
           (row->values[node->parent].flagged && tree_shows(section, row, (size_t)node->parent));
}

static const char *role_of(const TdRow *row, size_t index) {
    if (row->bound == (int)index)
        return "◀ bottleneck";
    return row->rivals[0] == (int)index || row->rivals[1] == (int)index ? "◀ too close" : NULL;
}

static char *explain_verdict(const TdCore *core, const TdRow *row) {
    if (core->info->n_nodes == 0)
        return NULL;
    if (td_verdict(row) == TD_VERDICT_NONE)
        return g_strdup("Verdict: no bottleneck stands out.");
    g_autofree char *verdict = td_verdict_text(core, row);
    const char *meaning = row->bound >= 0 ? core->info->quantities[row->bound].meaning : NULL;
    g_autofree char *sentence =
        g_strconcat("Verdict: ", verdict, ".", meaning ? " " : NULL, meaning, NULL);
    return td_printable(sentence);
}

void td_add_tree_table(const TdCoreSection *section, const TdRow *row) {
    const TdBindingInfo *info = section->core->info;
    g_autofree size_t *shown = g_new(size_t, info->n_quantities + 1);
    size_t n_shown = 0;
    for (size_t i = 0; i < info->n_quantities; i++)
        if (tree_shows(section, row, i))
            shown[n_shown++] = i;
    if (n_shown == 0)
        return;

    g_autofree char *title = td_shorten_name(row->label ? row->name : td_whole_title(section->core),
                                             &td_room_in_sentence);
    const char *units = td_usual_unit_words(info->quantities, info->n_nodes);
    TdTable *table = td_document_add_table(section->document, title, units, n_shown);
    TdColumn *titles = td_table_add(table, TD_COLUMN_WORDS, TD_NEED_ALWAYS, "Measure");
    TdColumn *values = td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, "Value");
    TdColumn *margins = td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_HIGH, "95%");
    TdColumn *bars = td_table_add(table, TD_COLUMN_BARS, TD_NEED_MEDIUM, NULL);
    TdColumn *roles = td_table_add(table, TD_COLUMN_WORDS, TD_NEED_LOW, NULL);
    values->heading.marks = td_row_marks(row);
    table->note = explain_verdict(section->core, row);
    for (size_t line = 0; line < n_shown; line++) {
        size_t i = shown[line];
        const TdQuantity *quantity = &info->quantities[i];
        td_set_title(table, &titles->cells[line], info->quantities, i);
        titles->cells[line].indent = td_depth_of(info->quantities, i);
        td_set_value(&values->cells[line], info->quantities, i, &row->values[i], row->quality);
        titles->cells[line].tone = row->values[i].flagged ? TD_TONE_STRONG : TD_TONE_PLAIN;
        td_set_margin(&margins->cells[line], td_margin(&row->values[i]), quantity->unit);
        if (i < info->n_nodes)
            td_cell_add_segment(&bars->cells[line], td_node_swatch(info->quantities, i),
                                row->values[i].value);
        td_cell_set(&roles->cells[line], role_of(row, i))->tone = TD_TONE_STRONG;
        table->rule_above[line] = line > 0 && i >= info->n_nodes && shown[line - 1] < info->n_nodes;
    }
}

void td_add_event_table(const TdCoreSection *section) {
    size_t n_listed = 0;
    for (size_t event = 0; event < section->report->n_events; event++)
        n_listed += td_core_lists_event(section->report, section->core, event);
    if (n_listed == 0)
        return;
    TdTable *table = td_document_add_table(section->document, "Events", NULL, n_listed);
    TdColumn *names = td_table_add(table, TD_COLUMN_NAMES, TD_NEED_ALWAYS, "Event");
    TdColumn *counts = td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, "Count");
    TdColumn *times = td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_HIGH, "Time");
    for (size_t i = 0, line = 0; i < section->report->n_events; i++) {
        const TdReportEvent *event = &section->report->events[i];
        if (!td_core_lists_event(section->report, section->core, i))
            continue;
        td_cell_set(&names->cells[line], event->name);
        if (td_counts_nanoseconds(event->name))
            td_cell_set(&times->cells[line],
                        td_amount((double)event->total, event->name, false).text);
        td_cell_set(&counts->cells[line++], td_grouped(event->total).text);
    }
}

void td_add_timeline_table(const TdCoreSection *section) {
    const TdCore *core = section->core;
    if (section->document->options->chart != TD_CHART_TIMELINE || td_core_n_lanes(core) == 0)
        return;
    const TdTimeLane *lane = td_core_lane(core, 0);
    if (lane->n_slices < 2)
        return;
    TdTable *table = td_document_add_table(
        section->document,
        td_core_waits(core) && core->info->n_quantities ? "Useful work over time" : "Over time",
        td_usual_unit_words(core->info->quantities, core->info->n_nodes), lane->n_slices);
    TdColumn *starts = td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, "From (s)");
    TdColumn *weights =
        td_has_only_whole_run_metric(core->info)
            ? NULL
            : td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, td_weight_title(core));
    g_autofree const TdRow **slices = g_new0(const TdRow *, lane->n_slices);
    double step = td_core_slice_seconds(core);
    int decimals = (int)fmin(fmax(ceil(1 - log10(step)), 0), 6);
    for (size_t i = 0; i < table->n_rows; i++) {
        slices[i] = &lane->slices[i];
        if (weights)
            td_cell_set(&weights->cells[i],
                        td_amount(td_core_amount(core, (double)slices[i]->weight),
                                  core->info->weight_name, false)
                            .text);
        td_cell_set(&starts->cells[i], td_fixed((double)i * step, decimals).text);
    }
    TdRowTable rows = {table, core, slices};
    td_add_useful_share(&rows);
    for (size_t i = 0; i < table->n_rows; i++)
        slices[i] = &lane->useful[i];
    td_add_breakdown(&rows);
    for (size_t i = core->info->n_nodes; i < core->info->n_quantities; i++)
        td_add_quantity(&rows, i, core->info->n_nodes ? TD_NEED_HIGH : TD_NEED_ALWAYS);
}

/* `event` is what the spread counts, or NULL for a quantity in `unit`. */
static void set_spread(TdTable *table, size_t line, const TdSpread *spread, TdUnit unit,
                       const char *event) {
    const double values[] = {spread->min, spread->median, spread->max};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        TdColumn *column = table->columns->pdata[i + 1];
        td_cell_set(
            &column->cells[line],
            (event ? td_amount(values[i], event, false) : td_in_unit(values[i], unit)).text);
    }
}

static void add_spread_table(const TdCoreSection *section, const TdRanks *ranks) {
    const TdBindingInfo *info = section->core->info;
    g_autofree size_t *shown = g_new(size_t, info->n_quantities + 1);
    size_t n_shown = 0;
    for (size_t i = 0; i < info->n_quantities; i++)
        if (isfinite(ranks->values[i].median) &&
            td_level_shows(&info->quantities[i], section->document->options, 1))
            shown[n_shown++] = i;

    g_autofree char *title = g_strdup_printf(
        "%s across %s recordings", td_core_waits(section->core) ? TD_USEFUL_WORK : "Spread",
        td_grouped(ranks->n_ranks).text);
    TdTable *table =
        td_document_add_table(section->document, title,
                              td_usual_unit_words(info->quantities, info->n_nodes), n_shown + 1);
    TdColumn *titles = td_table_add(table, TD_COLUMN_WORDS, TD_NEED_ALWAYS, "Measure");
    td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, "Least");
    td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, "Median");
    td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, "Most");
    td_cell_set(&titles->cells[0], td_weight_title(section->core));
    if (section->core->weight_known)
        set_spread(table, 0, &ranks->work, TD_UNIT_COUNT, info->weight_name);
    for (size_t line = 1; line <= n_shown; line++) {
        const TdQuantity *quantity = &info->quantities[shown[line - 1]];
        td_set_title(table, &titles->cells[line], info->quantities, shown[line - 1]);
        titles->cells[line].indent = td_depth_of(info->quantities, shown[line - 1]);
        set_spread(table, line, &ranks->values[shown[line - 1]], quantity->unit, NULL);
    }
}

static void add_outliers(const TdCoreSection *section, const TdRanks *ranks) {
    size_t limit = td_row_limit(ranks->n_ranks, section->document->options, DEFAULT_RANKS),
           n_outliers = 0;
    for (const TdRank *rank = ranks->ranks; rank < ranks->ranks + ranks->n_ranks; rank++) {
        g_autofree char *reason = td_outlier_text(section->core, rank);
        if (!reason)
            continue;
        if (n_outliers++ == 0)
            td_document_add(section->document, TD_BLOCK_HEADING, "Outliers");
        if (n_outliers <= limit)
            td_document_add(section->document, TD_BLOCK_ITEM, "%s: %s",
                            section->document->purpose == TD_FOR_TERMINAL ? rank->file
                                                                          : rank->row.name,
                            reason);
    }
    if (n_outliers > limit)
        td_document_add(section->document, TD_BLOCK_ITEM, "%zu more, which the JSON lists",
                        n_outliers - limit);
}

void td_add_rank_tables(const TdCoreSection *section) {
    const TdRanks *ranks = section->core->ranks;
    if (!ranks)
        return;
    add_spread_table(section, ranks);
    add_outliers(section, ranks);
}

void td_add_wait_table(TdDocument *document, const TdReport *report) {
    size_t n_shown = td_row_limit(report->n_waits, document->options, DEFAULT_THREADS);
    if (n_shown == 0)
        return;
    g_autofree char *units = g_strdup_printf("the longest %zu of %zu", n_shown, report->n_waits);
    TdTable *table = td_document_add_table(document, "Threads that waited",
                                           n_shown < report->n_waits ? units : NULL, n_shown);
    TdColumn *names = td_table_add(table, TD_COLUMN_NAMES, TD_NEED_ALWAYS, "Thread");
    TdColumn *running = td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, "Running");
    TdColumn *blocked = td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, "Blocked");
    TdColumn *preempted = td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, "Preempted");
    TdColumn *waiting = td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_HIGH, "Waiting %");
    for (size_t i = 0; i < n_shown; i++) {
        const TdThreadWait *wait = &report->waits[i];
        td_cell_set(&names->cells[i], wait->name);
        td_cell_set(&running->cells[i], td_duration(wait->running).text);
        td_cell_set(&blocked->cells[i], td_duration(wait->blocked).text);
        td_cell_set(&preempted->cells[i], td_duration(wait->preempted).text);
        td_cell_set(&waiting->cells[i], td_fixed(td_waiting_share(wait), 1).text);
    }
}
