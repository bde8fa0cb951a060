#include "render/document/comparison_tables.h"

#include "metrics/loss.h"
#include "render/common/names.h"
#include "render/common/numbers.h"
#include "render/common/parallel_words.h"
#include "render/common/rows.h"
#include "render/document/columns.h"
#include "render/document/comparison_measures.h"

enum {
    MOST_RUNS_ACROSS = 6,
    LABEL_WIDTH = 20,
    LISTED_ROWS = 10, /* in the table of time by function */
};

static const size_t detailed_rows[] = {
    [TD_FOR_TERMINAL] = 3, [TD_FOR_MARKDOWN] = 5, [TD_FOR_HTML] = 4};

GStrv td_short_labels(const TdRun *runs, size_t n_runs) {
    g_autofree const char **labels = g_new0(const char *, n_runs + 1);
    for (size_t run = 0; run < n_runs; run++)
        labels[run] = runs[run].label;
    return td_shorten_names(labels, &(TdRoom){LABEL_WIDTH, td_measure_cells, NULL});
}

bool td_has_many_runs(const TdComparedSection *section) {
    return section->core->n_runs > MOST_RUNS_ACROSS;
}

static void set_measure_title(const TdComparedSection *section, TdTable *table, TdCell *cell,
                              TdComparedMeasure measure) {
    const TdQuantity *quantities = section->core->quantities;
    const char *weight = td_weight_title(section->first);
    if (measure.kind == TD_MEASURE_VALUE) {
        td_set_title(table, cell, quantities, measure.quantity);
    } else if (measure.kind == TD_MEASURE_NODE_WEIGHT) {
        g_autofree char *title =
            g_strdup_printf("%s %s", quantities[measure.quantity].title, weight);
        td_cell_set(cell, title);
        if (!td_has_many_runs(section))
            cell->brief = g_strdup(quantities[measure.quantity].title);
    } else {
        bool in_cycles = g_str_equal(section->first->info->weight_name, "cycles");
        td_cell_set(cell, measure.kind == TD_MEASURE_SAMPLES   ? "Samples"
                          : measure.kind == TD_MEASURE_ELAPSED ? "Elapsed"
                          : measure.kind == TD_MEASURE_SPEEDUP ? "Speed-up"
                          : in_cycles                          ? "Cycles"
                                                               : weight);
    }
}

static void set_change(TdCell *cell, TdNumber delta, bool significant) {
    if (!cell || !*delta.text)
        return;
    td_cell_set(cell, delta.text);
    cell->marks = (TdMarks)!significant << TD_MARK_INSIGNIFICANT;
    cell->tone = significant ? TD_TONE_PLAIN : TD_TONE_FAINT;
}

/* `change` may be NULL, and stays empty in the first run. */
static void set_measure(const TdComparedSection *section, const TdComparedRow *row, size_t run,
                        TdComparedMeasure measure, TdCell *value, TdCell *change) {
    const TdComparedCell *from = &row->cells[run];
    const TdCore *core = section->core->cores[run];
    const char *event = (core ? core : section->first)->info->weight_name;
    double weight = td_core_amount(core ? core : section->first, from->weight);
    change = run > 0 && (from->row || row->cells[0].row) ? change : NULL;
    if (measure.kind == TD_MEASURE_WEIGHT) {
        td_cell_set(value, from->row ? td_amount(weight, event, false).text : "–");
        set_change(change, td_amount(from->delta_weight, event, true), from->weight_significant);
    } else if (measure.kind == TD_MEASURE_ELAPSED) {
        td_cell_set(value, td_duration(section->core->runs[run].report->parallel.elapsed).text);
    } else if (measure.kind == TD_MEASURE_SPEEDUP) {
        const TdScaling *scaling = &section->core->runs[run].scaling;
        set_change(value, td_fixed(scaling->speedup, 2), run == 0 || scaling->significant);
    } else if (from->row && measure.kind == TD_MEASURE_SAMPLES) {
        td_cell_set(value, td_grouped(from->row->samples).text);
    } else if (from->row && measure.kind == TD_MEASURE_NODE_WEIGHT) {
        const TdChange *node = &from->changes[measure.quantity];
        td_cell_set(value, td_amount(td_slots_lost(weight, &node->value), event, false).text);
        set_change(change, td_amount(node->delta_cycles, event, true), node->cycles_significant);
    } else if (from->row) {
        const TdQuantity *quantities = section->core->quantities;
        const TdChange *node = &from->changes[measure.quantity];
        td_set_value(value, quantities, measure.quantity, &node->value, from->row->quality);
        set_change(change, td_change_in_unit(node->delta, quantities[measure.quantity].unit),
                   node->significant);
    }
}

/* NULL with --no-changes. */
static TdColumn *add_change_column(const TdComparedSection *section, TdTable *table) {
    if (section->document->options->no_changes)
        return NULL;
    TdColumn *column = td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, "Δ");
    column->joined = true;
    return column;
}

static TdMarks marks_of(const TdComparedSection *section, const TdComparedCell *cell) {
    return cell->row ? td_shown_marks(cell->row, section->core->n_quantities) : 0;
}

/* How many of its ancestors stand above it. */
static int indent_of(const TdQuantity *quantities, const TdComparedMeasure *measures,
                     size_t index) {
    int indent = measures[index].kind == TD_MEASURE_NODE_WEIGHT;
    int node = measures[index].kind == TD_MEASURE_VALUE ? (int)measures[index].quantity : -1;
    for (size_t i = index; i-- > 0;) {
        if (!td_lies_under(quantities, node, (int)measures[i].quantity))
            continue;
        node = (int)measures[i].quantity;
        indent++;
    }
    return indent;
}

static void fill_runs_across(const TdComparedSection *section, TdTable *table,
                             const TdComparedRow *row, const TdComparedMeasure *measures) {
    TdColumn *titles = td_table_add(table, TD_COLUMN_WORDS, TD_NEED_ALWAYS, "Measure");
    for (size_t i = 0; i < table->n_rows; i++) {
        set_measure_title(section, table, &titles->cells[i], measures[i]);
        titles->cells[i].indent = indent_of(section->core->quantities, measures, i);
        table->rule_above[i] =
            measures[i].kind == TD_MEASURE_WEIGHT ||
            (measures[i].kind == TD_MEASURE_VALUE && i > 0 && !section->document->options->nodes &&
             measures[i].quantity >= section->core->n_nodes &&
             measures[i - 1].quantity < section->core->n_nodes);
    }
    for (size_t run = 0; run < section->core->n_runs; run++) {
        TdColumn *values =
            td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, section->labels[run]);
        TdColumn *changes = run > 0 ? add_change_column(section, table) : NULL;
        values->heading.marks = marks_of(section, &row->cells[run]);
        for (size_t i = 0; i < table->n_rows; i++)
            set_measure(section, row, run, measures[i], &values->cells[i],
                        changes ? &changes->cells[i] : NULL);
    }
}

static TdColumn *add_run_names(const TdComparedSection *section, TdTable *table,
                               const TdComparedRow *row) {
    TdColumn *names = td_table_add(table, TD_COLUMN_NAMES, TD_NEED_ALWAYS, "Run");
    for (size_t run = 0; run < table->n_rows; run++)
        td_cell_set(&names->cells[run], section->core->runs[run].label)->marks =
            marks_of(section, &row->cells[run]);
    return names;
}

static TdColumn *add_measure_column(const TdComparedSection *section, TdTable *table,
                                    TdComparedMeasure measure) {
    if (measure.kind == TD_MEASURE_VALUE)
        return td_add_quantity_column(table, section->core->quantities, measure.quantity,
                                      TD_NEED_ALWAYS);
    TdColumn *column = td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, NULL);
    set_measure_title(section, table, &column->heading, measure);
    return column;
}

static void fill_runs_down(const TdComparedSection *section, TdTable *table,
                           const TdComparedRow *row, const GArray *measures) {
    add_run_names(section, table, row);
    for (guint i = 0; i < measures->len; i++) {
        TdComparedMeasure measure = g_array_index(measures, TdComparedMeasure, i);
        TdColumn *values = add_measure_column(section, table, measure);
        TdColumn *changes = add_change_column(section, table);
        for (size_t run = 0; run < table->n_rows; run++)
            set_measure(section, row, run, measure, &values->cells[run],
                        changes ? &changes->cells[run] : NULL);
    }
}

/* "cycles; Δ against x1". `values` may be NULL, and so may the result. */
static char *units_of(const TdComparedSection *section, const char *values, bool in_points) {
    if (section->document->options->no_changes)
        return g_strdup(values);
    return g_strdup_printf("%s%sΔ against %s%s", values ? values : "", values ? "; " : "",
                           section->labels[0], in_points ? ", in points" : "");
}

void td_add_change_table(const TdComparedSection *section, const TdComparedRow *row,
                         const char *title) {
    const TdComparedCore *core = section->core;
    const char *left_out = NULL;
    g_autoptr(GArray) measures = td_choose_measures(section, row, &left_out);
    g_autofree char *units =
        units_of(section, td_usual_unit_words(core->quantities, core->n_nodes), core->n_nodes > 0);
    size_t n_rows = td_has_many_runs(section) ? section->core->n_runs : measures->len;
    TdTable *table = td_document_add_table(section->document, title, units, n_rows);
    table->note = g_strdup(left_out);
    if (td_has_many_runs(section))
        fill_runs_down(section, table, row, measures);
    else
        fill_runs_across(section, table, row, (const TdComparedMeasure *)measures->data);
}

void td_add_run_table(const TdComparedSection *section) {
    const TdComparedCore *core = section->core;
    const char *units = td_usual_unit_words(core->quantities, core->n_nodes);
    TdTable *table = td_document_add_table(
        section->document, core->whole == &core->useful ? TD_USEFUL_WORK " of each run" : "Runs",
        units, section->core->n_runs);
    add_run_names(section, table, core->whole);
    TdColumn *repeats = td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_HIGH, "Repeats");
    TdColumn *samples = td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_LOW, "Samples");
    TdColumn *bars = td_table_add(table, TD_COLUMN_BARS, TD_NEED_HIGH, NULL);
    g_autoptr(GArray) measures = td_choose_run_measures(section);
    for (guint i = 0; i < measures->len; i++) {
        TdComparedMeasure measure = g_array_index(measures, TdComparedMeasure, i);
        bool needed = measure.quantity < core->n_nodes || section->document->options->nodes;
        TdColumn *values = td_add_quantity_column(table, core->quantities, measure.quantity,
                                                  needed ? TD_NEED_ALWAYS : TD_NEED_LOW);
        for (size_t run = 0; run < section->core->n_runs; run++)
            set_measure(section, core->whole, run, measure, &values->cells[run], NULL);
    }
    TdColumn *verdicts = td_table_add(table, TD_COLUMN_WORDS, TD_NEED_HIGH, "Bottleneck");
    for (size_t run = 0; run < section->core->n_runs; run++) {
        const TdComparedCell *cell = &core->whole->cells[run];
        if (!cell->row)
            continue;
        if (section->core->runs[run].repeats > 1)
            td_cell_set(&repeats->cells[run], td_grouped(section->core->runs[run].repeats).text);
        if (cell->row->samples > 0)
            td_cell_set(&samples->cells[run], td_grouped(cell->row->samples).text);
        for (size_t i = 0; i < core->n_nodes; i++)
            td_add_to_bar(&bars->cells[run], core->quantities, i, cell->changes[i].value.value);
        td_set_verdict(&verdicts->cells[run], core->cores[run], cell->row);
    }
}

static size_t count_runs_with(const TdComparedSection *section, const TdComparedRow *row) {
    size_t count = 0;
    for (size_t run = 0; run < section->core->n_runs; run++)
        count += row->cells[run].row != NULL;
    return count;
}

void td_add_time_table(const TdComparedSection *section) {
    g_autoptr(GArray) chosen =
        td_select_compared_rows(section->core, section->document->options, LISTED_ROWS);
    if (chosen->len == 0 || td_has_many_runs(section))
        return;
    TdDimension by = section->core->runs[0].report->by;
    g_auto(GStrv) titles = td_compared_titles(section->core, chosen);
    g_autofree char *title = td_ranking_title(by, section->core->quantities, section->core->n_nodes,
                                              section->document->options);
    g_autofree char *units = units_of(section, td_weight_title(section->first), false);
    TdTable *table = td_document_add_table(section->document, title, units, chosen->len);
    TdColumn *names = td_table_add(table, TD_COLUMN_NAMES, TD_NEED_ALWAYS, td_row_heading(by));
    for (guint i = 0; i < chosen->len; i++)
        td_cell_set(&names->cells[i], titles[i]);
    for (size_t run = 0; run < section->core->n_runs; run++) {
        TdColumn *values =
            td_table_add(table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, section->labels[run]);
        TdColumn *changes = run > 0 ? add_change_column(section, table) : NULL;
        for (guint i = 0; i < chosen->len; i++)
            set_measure(section, &section->core->rows[g_array_index(chosen, size_t, i)], run,
                        (TdComparedMeasure){TD_MEASURE_WEIGHT, 0}, &values->cells[i],
                        changes ? &changes->cells[i] : NULL);
    }
}

void td_add_row_change_tables(const TdComparedSection *section) {
    TdRenderOptions options = *section->document->options;
    TdPurpose purpose = section->document->purpose;
    /* Without ratios, the table of time says all there is of the hottest, if it was drawn. */
    if (!options.function && section->core->n_quantities == 0 && !td_has_many_runs(section))
        return;
    if (options.function)
        options.top = 0; /* it may lie beyond */
    size_t top = options.function ? SIZE_MAX : detailed_rows[purpose];
    g_autoptr(GArray) chosen = td_select_compared_rows(section->core, &options, top);
    g_auto(GStrv) titles = td_compared_titles(section->core, chosen);
    g_auto(GStrv) shortened = td_shorten_names((const char *const *)titles, &td_room_in_sentence);
    for (guint i = 0; i < chosen->len; i++) {
        const TdComparedRow *row = &section->core->rows[g_array_index(chosen, size_t, i)];
        if (options.function ? td_names_compared_row(row, options.function)
                             : count_runs_with(section, row) > 1)
            td_add_change_table(section, row, shortened[i]);
    }
}
