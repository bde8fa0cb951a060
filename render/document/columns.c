#include "render/document/columns.h"

#include "metrics/verdict.h"
#include "render/common/numbers.h"
#include "render/common/parallel_words.h"
#include "render/common/sentences.h"

#include <math.h>

static bool is_in_bar(const TdQuantity *quantity) {
    return quantity->level == 1 && quantity->stacks;
}

const char *td_usual_unit_words(const TdQuantity *quantities, size_t n_nodes) {
    return n_nodes > 0 ? td_unit_title(quantities[0].unit) : NULL;
}

/* That of the first node, which a table states once. Nodes come before metrics. */
static TdUnit usual_unit(const TdQuantity *quantities) {
    return quantities[0].level > 0 ? quantities[0].unit : TD_UNIT_SLOTS;
}

void td_set_title(TdTable *table, TdCell *cell, const TdQuantity *quantities, size_t index) {
    const TdQuantity *quantity = &quantities[index];
    TdUnit usual = usual_unit(quantities);
    g_autoptr(GString) title = g_string_new(NULL);
    if (quantity->estimate) {
        g_string_append(title, td_mark_symbol(TD_MARK_ESTIMATE));
        table->extra_marks |= 1U << TD_MARK_ESTIMATE;
    }
    g_string_append(title, quantity->title);
    if (quantity->unit != usual && td_unit_is_percent(quantity->unit))
        g_string_append_printf(title, " (%s)", td_unit_words(quantity->unit));
    td_cell_set(cell, title->str);
    if (quantity->unit == TD_UNIT_CYCLES && usual != TD_UNIT_CYCLES && !quantity->estimate) {
        const char *brief = quantity->short_title;
        cell->brief = g_strconcat(brief ? brief : quantity->title, " (cyc.)", NULL);
    }
}

void td_set_value(TdCell *cell, const TdQuantity *quantities, size_t index, const TdValue *value,
                  TdQuality quality) {
    if (!isfinite(value->value))
        return;
    td_cell_set(cell, td_in_unit(value->value, quantities[index].unit).text);
    cell->swatch = td_node_swatch(quantities, index);
    cell->marks = (TdMarks)value->flagged << TD_MARK_FLAGGED;
    cell->tone = quality != TD_QUALITY_OK ? TD_TONE_FAINT
                 : value->flagged         ? TD_TONE_STRONG
                                          : TD_TONE_PLAIN;
}

void td_add_to_bar(TdCell *cell, const TdQuantity *nodes, size_t index, double percent) {
    if (is_in_bar(&nodes[index]) && nodes[index].unit == nodes[0].unit)
        td_cell_add_segment(cell, td_node_swatch(nodes, index), percent);
}

void td_set_verdict(TdCell *cell, const TdCore *core, const TdRow *row) {
    g_autofree char *verdict = td_verdict_text(core, row);
    cell->brief = td_brief_verdict_text(core, row);
    if (row->activity != TD_USEFUL)
        cell->swatch = td_node_swatch(td_time_parts, row->activity);
    else if (row->bound >= 0)
        cell->swatch = td_node_swatch(core->info->quantities, (size_t)row->bound);
    td_cell_set(cell, verdict)->tone = td_is_undecided(row) ? TD_TONE_FAINT : TD_TONE_PLAIN;
}

char *td_ranking_title(TdDimension by, const TdQuantity *nodes, size_t n_nodes,
                       const TdRenderOptions *options) {
    int sorted = td_find_quantity(nodes, n_nodes, options->sort);
    return sorted < 0 ? g_strconcat("Hottest ", td_row_plural(by), NULL)
                      : g_strdup_printf("The %s that lose most to %s", td_row_plural(by),
                                        nodes[sorted].title);
}

TdColumn *td_add_names(const TdRowTable *rows, const char *heading, char *const *titles) {
    TdColumn *column = td_table_add(rows->table, TD_COLUMN_NAMES, TD_NEED_ALWAYS, heading);
    for (size_t i = 0; i < rows->table->n_rows; i++)
        td_cell_set(&column->cells[i], titles[i])->marks =
            td_shown_marks(rows->rows[i], rows->core->info->n_quantities);
    return column;
}

void td_add_share(const TdRowTable *rows) {
    TdColumn *column =
        td_table_add(rows->table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, td_share_heading(rows->core));
    for (size_t i = 0; i < rows->table->n_rows; i++)
        td_cell_set(&column->cells[i], td_fixed(rows->rows[i]->share, 1).text);
}

void td_add_useful_share(const TdRowTable *rows) {
    TdColumn *column = td_table_add(rows->table, TD_COLUMN_NUMBERS, TD_NEED_HIGH, "Useful %");
    for (size_t i = 0; td_core_waits(rows->core) && i < rows->table->n_rows; i++)
        if (rows->rows[i]->weight)
            td_cell_set(&column->cells[i], td_fixed(rows->rows[i]->activities[TD_USEFUL], 1).text);
}

void td_add_samples(const TdRowTable *rows) {
    TdColumn *column = td_table_add(rows->table, TD_COLUMN_NUMBERS, TD_NEED_LOW, "Samples");
    for (size_t i = 0; rows->core->total.samples > 0 && i < rows->table->n_rows; i++)
        td_cell_set(&column->cells[i], td_grouped(rows->rows[i]->samples).text);
}

TdColumn *td_add_quantity_column(TdTable *table, const TdQuantity *quantities, size_t index,
                                 TdNeed need) {
    const TdQuantity *quantity = &quantities[index];
    TdColumn *column = td_table_add(table, TD_COLUMN_NUMBERS, need, NULL);
    td_set_title(table, &column->heading, quantities, index);
    if (!quantity->estimate && quantity->unit == usual_unit(quantities))
        column->heading.brief = g_strdup(quantity->short_title);
    if (is_in_bar(quantity))
        column->heading.swatch = td_node_swatch(quantities, index);
    return column;
}

void td_add_quantity(const TdRowTable *rows, size_t quantity, TdNeed need) {
    const TdQuantity *quantities = rows->core->info->quantities;
    TdColumn *column = td_add_quantity_column(rows->table, quantities, quantity, need);
    for (size_t i = 0; i < rows->table->n_rows; i++)
        td_set_value(&column->cells[i], quantities, quantity, &rows->rows[i]->values[quantity],
                     rows->rows[i]->quality);
}

void td_add_breakdown(const TdRowTable *rows) {
    TdColumn *bars = td_table_add(rows->table, TD_COLUMN_BARS, TD_NEED_HIGH, NULL);
    for (size_t i = 0; i < rows->table->n_rows; i++) {
        const TdRow *row = rows->rows[i];
        for (size_t node = 0; node < rows->core->info->n_nodes; node++)
            td_add_to_bar(&bars->cells[i], rows->core->info->quantities, node,
                          row->values[node].value);
        bars->cells[i].tone = row->quality == TD_QUALITY_OK ? TD_TONE_PLAIN : TD_TONE_FAINT;
    }
    for (size_t i = 0; i < rows->core->info->n_nodes; i++)
        if (td_is_top_node(&rows->core->info->quantities[i]))
            td_add_quantity(rows, i, TD_NEED_ALWAYS);
}

void td_add_verdicts(const TdRowTable *rows) {
    TdColumn *column = td_table_add(rows->table, TD_COLUMN_WORDS, TD_NEED_HIGH, "Bottleneck");
    for (size_t i = 0; i < rows->table->n_rows; i++)
        if (rows->rows[i] != &rows->core->total || !td_core_waits(rows->core))
            td_set_verdict(&column->cells[i], rows->core, rows->rows[i]);
}

void td_set_margin(TdCell *cell, double margin, TdUnit unit) {
    if (!isfinite(margin) || margin <= 0)
        return;
    /* "±0.0" would claim that a sampled value is exact. */
    double least = unit == TD_UNIT_COUNT ? 1 : unit == TD_UNIT_RATIO ? 0.01 : 0.1;
    g_autofree char *text = g_strconcat("±", td_in_unit(fmax(margin, least), unit).text, NULL);
    td_cell_set(cell, text)->tone = TD_TONE_FAINT;
}
