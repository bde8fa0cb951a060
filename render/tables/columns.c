#include "render/tables/columns.h"

#include "render/common/numbers.h"

#include <math.h>
#include <string.h>

const TdRoom td_room_in_sentence = {56, td_measure_cells, NULL};

typedef struct {
    const char *id, *brief, *glyph;
} Category;

static const Category categories[] = {
    {"retiring", "Ret.", "█"},
    {"frontend_bound", "Front end", "▒"},
    {"bad_speculation", "Bad spec.", "▞"},
    {"backend_bound", "Back end", "░"},
    {"smt_contention", "SMT", "═"},
    {"unattributed", "Other", "·"},
    {"light_operations", "Light ops", NULL},
    {"heavy_operations", "Heavy ops", NULL},
    {"branch_mispredicts", "Mispredicts", NULL},
    {"fetch_bandwidth", "Fetch rate", NULL},
    {"icache_misses", "I-cache misses", NULL},
};

static Category category_of(const char *id) {
    for (size_t i = 0; i < G_N_ELEMENTS(categories); i++)
        if (g_strcmp0(categories[i].id, id) == 0)
            return categories[i];
    return (Category){id, NULL, "▓"};
}

bool td_is_top_node(const TdQuantity *quantity) {
    return quantity->level > 0 && quantity->parent < 0;
}

static bool is_in_bar(const TdQuantity *quantity) {
    return quantity->level == 1 && quantity->stacks;
}

TdSwatch td_node_swatch(const TdQuantity *quantities, size_t index) {
    /* The shades of deeper levels do not survive a terminal's few colours. */
    while (quantities[index].level > 2 && quantities[index].parent >= 0)
        index = (size_t)quantities[index].parent;
    return (TdSwatch){td_node_colour(quantities, index),
                      category_of(quantities[index].root_id).glyph};
}

TdUnit td_usual_unit(const TdQuantity *quantities, size_t n_nodes) {
    return n_nodes > 0 ? quantities[0].unit : TD_UNIT_SLOTS;
}

const char *td_usual_unit_words(const TdQuantity *quantities, size_t n_nodes) {
    TdUnit unit = td_usual_unit(quantities, n_nodes);
    return unit == TD_UNIT_SLOTS ? "% of pipeline slots" : td_unit_words(unit);
}

void td_set_title(TdTable *table, TdCell *cell, const TdQuantity *quantity, TdUnit usual) {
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
        const char *brief = category_of(quantity->id).brief;
        cell->brief = g_strconcat(brief ? brief : quantity->title, " (cyc.)", NULL);
    }
}

void td_set_value(TdCell *cell, const TdValue *value, TdUnit unit, TdQuality quality) {
    if (!isfinite(value->value))
        return;
    td_cell_set(cell, td_in_unit(value->value, unit).text);
    cell->marks = (TdMarks)value->flagged << TD_MARK_FLAGGED;
    cell->tone = quality != TD_QUALITY_OK ? TD_TONE_FAINT
                 : value->flagged         ? TD_TONE_STRONG
                                          : TD_TONE_PLAIN;
}

void td_add_to_bar(TdCell *cell, const TdQuantity *nodes, size_t index, double percent) {
    if (is_in_bar(&nodes[index]) && nodes[index].unit == nodes[0].unit)
        td_cell_add_segment(cell, td_node_swatch(nodes, index), percent);
}

char *td_brief_verdict(const TdCore *core, const TdRow *row) {
    TdRow brief = *row;
    g_autofree char *caller =
        row->sound_caller ? td_shorten_name(row->sound_caller, &td_room_in_sentence) : NULL;
    brief.sound_caller = caller;
    return td_verdict(core, &brief);
}

void td_set_verdict(TdCell *cell, const TdCore *core, const TdRow *row) {
    g_autofree char *verdict = td_brief_verdict(core, row);
    const char *caller = strstr(verdict, "see ");
    if (row->quality == TD_QUALITY_BLENDED)
        cell->brief = g_strdup(caller);
    else if (row->bound >= 0 && !g_str_equal(core->info->quantities[row->bound].id, "retiring"))
        cell->brief = g_strdup(category_of(core->info->quantities[row->bound].id).brief);
    else if (row->quality == TD_QUALITY_THIN)
        cell->brief = g_strdup("thin");
    else if (row->bound < 0 && row->rivals[0] >= 0)
        cell->brief = g_strdup("too close");
    td_cell_set(cell, verdict)->tone =
        row->quality == TD_QUALITY_OK ? TD_TONE_PLAIN : TD_TONE_FAINT;
}

void td_add_names(const TdRowTable *rows, const char *heading, char *const *titles) {
    TdColumn *column = td_table_add(rows->table, TD_COLUMN_NAMES, TD_NEED_ALWAYS, heading);

    for (size_t i = 0; i < rows->table->n_rows; i++)
        td_cell_set(&column->cells[i], titles[i])->marks = td_row_marks(rows->rows[i]);
}

void td_add_share(const TdRowTable *rows) {
    TdColumn *column =
        td_table_add(rows->table, TD_COLUMN_NUMBERS, TD_NEED_ALWAYS, td_share_heading(rows->core));
    for (size_t i = 0; i < rows->table->n_rows; i++)
        td_cell_set(&column->cells[i], td_fixed(rows->rows[i]->share, 1).text);
}

void td_add_samples(const TdRowTable *rows) {
    TdColumn *column = td_table_add(rows->table, TD_COLUMN_NUMBERS, TD_NEED_LOW, "Samples");
    for (size_t i = 0; rows->core->total.samples > 0 && i < rows->table->n_rows; i++)
        td_cell_set(&column->cells[i], td_grouped(rows->rows[i]->samples).text);
}

TdColumn *td_add_quantity_column(TdTable *table, const TdQuantity *quantities, size_t index,
                                 TdNeed need) {
    const TdQuantity *quantity = &quantities[index];
    TdUnit usual = td_usual_unit(quantities, quantities[0].level > 0);
    TdColumn *column = td_table_add(table, TD_COLUMN_NUMBERS, need, NULL);
    td_set_title(table, &column->heading, quantity, usual);
    if (!quantity->estimate && quantity->unit == usual)
        column->heading.brief = g_strdup(category_of(quantity->id).brief);
    if (is_in_bar(quantity))
        column->swatch = td_node_swatch(quantities, index);
    return column;
}

void td_add_quantity(const TdRowTable *rows, size_t quantity, TdNeed need) {
    const TdQuantity *quantities = rows->core->info->quantities;
    TdColumn *column = td_add_quantity_column(rows->table, quantities, quantity, need);
    for (size_t i = 0; i < rows->table->n_rows; i++)
        td_set_value(&column->cells[i], &rows->rows[i]->values[quantity], quantities[quantity].unit,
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
        td_set_verdict(&column->cells[i], rows->core, rows->rows[i]);
}

double td_margin(const TdValue *value) {
    return fmax(value->high - value->value, value->value - value->low);
}

void td_set_margin(TdCell *cell, double margin, TdUnit unit) {
    g_autofree char *text = g_strconcat("±", td_in_unit(margin, unit).text, NULL);
    td_cell_set(cell, isfinite(margin) && margin > 0 ? text : NULL)->tone = TD_TONE_FAINT;
}

int td_depth_of(const TdQuantity *quantities, size_t index) {
    int parent = quantities[index].parent;
    return parent < 0 ? 0 : 1 + td_depth_of(quantities, (size_t)parent);
}
