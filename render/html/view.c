#include "render/html/view.h"

#include "render/common/names.h"
#include "render/common/palette.h"
#include "render/common/parallel_words.h"
#include "render/common/rows.h"
#include "render/common/wording.h"
#include "render/html/frames.h"
#include "render/html/ranges.h"
#include "render/html/sources.h"
#include "render/html/timeline.h"
#include "render/memory/json.h"

#include <math.h>

enum {
    DEFAULT_ROWS = 5000, /* each must be estimated, and the rest have next to no samples */
    NAME_WIDTH = 44,
};

static void write_code(const TdView *view, const TdRow *row) {
    TdJson *json = view->json;
    const TdAnnotation *listings = view->options->listings;
    int listing = listings ? td_annotation_find(listings, view->core, row) : -1;
    if (listing >= 0)
        td_json_number(json, "listing", td_fixed(listing, 0));
    if (row->label && row->label->depth)
        td_json_number(json, "depth", td_whole(row->label->depth));
    td_json_optional_string(json, "instruction", row->label ? row->label->text : NULL);
    td_json_optional_string(json, "line", row->place);
}

static void write_mix(TdJson *json, const TdMix *mix) {
    td_json_open(json, "mix", '{');
    for (TdInstructionKind kind = 0; kind < TD_INSTRUCTION_KINDS; kind++)
        td_json_string(json, td_instruction_kind_name(kind), td_fixed(mix->kinds[kind], 1).text);
    if (mix->unknown > 0)
        td_json_string(json, "unknown", td_fixed(mix->unknown, 1).text);
    td_json_close(json, '}');
    if (isfinite(mix->vector_share))
        td_json_string(json, "packed", td_fixed(mix->vector_share, 1).text);
    if (mix->vector_bits)
        td_json_string(json, "vectors",
                       mix->vector_bits == TD_VECTOR_SCALABLE ? "SVE" : td_vector_bits(mix).text);
}

static void write_names(TdJson *json, const TdRow *row, const char *title) {
    const char *name = row->label ? row->name : title;
    td_json_string(json, "name", name);
    td_json_optional_string(json, "title", g_str_equal(title, name) ? NULL : title);
    td_json_string(json, "place", row->dso);
    td_json_optional_string(json, "unit", row->unit);
}

static void write_time_change(const TdView *view, const TdComparedCell *cell) {
    TdJson *json = view->json;
    if (!cell || !isfinite(cell->delta_weight))
        return;
    td_json_number(json, "timeChange", td_fixed(cell->delta_weight, 0));
    TdNumber size = td_amount(fabs(cell->delta_weight), view->core->info->weight_name, false);
    td_json_string(json, "timeChangeText", td_with_sign(cell->delta_weight, size).text);
    td_json_bool(json, "timeChangeSignificant", cell->weight_significant);
}

/* `cell` is NULL unless the view shows changes. */
static void write_row(const TdView *view, const TdRow *row, const char *title,
                      const TdComparedCell *cell) {
    TdJson *json = view->json;
    write_names(json, row, title);
    write_code(view, row);
    if (row->mix)
        write_mix(json, row->mix);
    td_json_shown_memory(json, row->memory);
    td_write_share(json, row);
    if (row->balance) {
        g_autofree char *text = g_strdup_printf(
            "%s to %s among the workers, %s on average", td_duration(row->balance->min).text,
            td_duration(row->balance->max).text, td_duration(row->balance->mean).text);
        td_json_string(json, "balance", text);
    }
    td_write_figures(view, row, cell ? cell->changes : NULL);
    td_write_counts(view, row);
    write_time_change(view, cell);
}

/* A table and the detail state the first quantity's unit once, and any other beside its title. */
static void write_titles(TdJson *json, const TdQuantity *quantity, const TdQuantity *first) {
    const char *mark = quantity->estimate ? td_mark_symbol(TD_MARK_ESTIMATE) : "";
    g_autofree char *marked = g_strconcat(mark, quantity->title, NULL);
    g_autofree char *with_unit = g_strdup_printf("%s (%s)", marked, td_unit_words(quantity->unit));
    g_autofree char *in_unit = g_strconcat("in ", td_unit_name(quantity->unit), NULL);
    bool percent = td_unit_is_percent(quantity->unit), unusual = quantity->unit != first->unit;
    td_json_string(json, "title", quantity->title);
    td_json_string(json, "markedTitle", marked);
    td_json_string(json, "heading", percent && (unusual || first->level == 0) ? with_unit : marked);
    if (percent && unusual)
        td_json_string(json, "unitNote", quantity->unit == TD_UNIT_PERCENT ? "%" : in_unit);
}

static void write_quantity(const TdView *view, size_t index) {
    TdJson *json = view->json;
    const TdQuantity *quantity = &view->core->info->quantities[index];
    td_json_open(json, NULL, '{');
    td_json_string(json, "id", quantity->id);
    write_titles(json, quantity, view->core->info->quantities);
    td_json_string(json, "unit", td_unit_words(quantity->unit));
    td_json_number(json, "level", td_fixed(quantity->level, 0));
    td_json_number(json, "parent", td_fixed(quantity->parent, 0));
    td_json_bool(json, "shown", td_level_shows(quantity, view->options, G_MAXINT));
    td_json_bool(json, "stacks", quantity->stacks);
    td_json_bool(json, "estimate", quantity->estimate);
    td_write_paint(json, td_node_colour(view->core->info->quantities, index));
    td_json_string(json, "meaning", quantity->meaning);
    td_json_string(json, "advice", quantity->advice);
    td_json_string(json, "formula", quantity->formula);
    td_json_string(json, "threshold", quantity->threshold);
    td_json_string(json, "source", quantity->source);
    td_json_close(json, '}');
}

/* Every run of a comparison lists the same rows, in the same order and under the same titles. */
static GArray *choose_rows(const TdView *view) {
    return view->compared ? td_select_compared_rows(view->compared, view->options, DEFAULT_ROWS)
                          : td_select_rows(view->core, view->options, DEFAULT_ROWS);
}

static void write_compared_row(const TdView *view, const TdComparedRow *row, const char *title) {
    const TdComparedCell *cell = &row->cells[view->run];
    bool changes = td_view_has_changes(view);
    if (cell->row) {
        write_row(view, cell->row, title, changes ? cell : NULL);
        td_json_optional_string(view->json, "fate", changes && !row->cells[0].row ? "new" : NULL);
        return;
    }
    const TdComparedCell *other = row->cells;
    while (!other->row)
        other++;
    write_names(view->json, other->row, title);
    td_json_string(view->json, "fate", row->cells[0].row ? "gone" : "absent");
    write_time_change(view, changes ? cell : NULL);
}

/* Gives the rows, with NULL for each that only other runs have. */
static GPtrArray *write_rows(const TdView *view) {
    TdJson *json = view->json;
    const TdComparedCore *compared = view->compared;
    g_autoptr(GArray) chosen = choose_rows(view);
    g_auto(GStrv) titles =
        compared ? td_compared_titles(compared, chosen) : td_chosen_titles(view->core, chosen);
    g_auto(GStrv) shortened = td_shorten_names((const char *const *)titles,
                                               &(TdRoom){NAME_WIDTH, td_measure_cells, NULL});
    td_json_open(json, "total", '{');
    if (compared)
        write_compared_row(view, compared->whole, td_compared_whole_title(compared));
    else
        write_row(view, view->core->whole, td_whole_title(view->core), NULL);
    td_json_close(json, '}');

    GPtrArray *rows = g_ptr_array_new();
    td_json_open(json, "rows", '[');
    for (guint i = 0; i < chosen->len; i++) {
        size_t index = g_array_index(chosen, size_t, i);
        const TdRow *row =
            compared ? compared->rows[index].cells[view->run].row : td_core_row(view->core, index);
        td_json_open(json, NULL, '{');
        if (compared)
            write_compared_row(view, &compared->rows[index], shortened[i]);
        else
            write_row(view, row, shortened[i], NULL);
        td_json_close(json, '}');
        g_ptr_array_add(rows, (void *)row);
    }
    td_json_close(json, ']');
    td_json_number(json, "rowsLeftOut",
                   td_whole((compared ? compared->n_rows : view->core->n_rows) - rows->len));
    return rows;
}

void td_write_view(const TdView *view) {
    TdJson *json = view->json;
    const TdBindingInfo *info = view->core->info;
    td_json_open(json, NULL, '{');
    td_json_string(json, "label", view->label);
    td_json_bool(json, "compared", td_view_has_changes(view));
    td_json_number(json, "repeats", td_whole(td_view_repeats(view)));
    td_json_number(json, "group", td_whole(view->group));
    td_json_bool(json, "hasStacks", view->report->has_stacks);
    td_json_string(json, "rowHeading", td_row_heading(view->report->by));
    td_json_string(json, "rowPlural", td_row_plural(view->report->by));
    td_json_string(json, "shareHeading", td_share_heading(view->core));
    td_json_string(json, "weightName", td_weight_title(view->core));
    td_json_bool(json, "countsOnly",
                 view->report->by == TD_BY_INSTRUCTION || view->report->by == TD_BY_DATA);
    td_json_bool(json, "children", view->report->children);
    td_json_open(json, "neutral", '{');
    td_write_paint(json, TD_COLOUR_NEUTRAL);
    td_json_close(json, '}');
    td_json_open(json, "mostlyWaiting", '{');
    td_json_string(json, "title", TD_MOSTLY_WAITING);
    td_write_paint(json, TD_COLOUR_MOSTLY_WAITING);
    td_json_close(json, '}');
    td_json_open(json, "activities", '[');
    for (TdActivity activity = 0; activity < TD_N_ACTIVITIES; activity++) {
        td_json_open(json, NULL, '{');
        td_json_string(json, "title", td_time_parts[activity].title);
        td_json_string(json, "advice", td_wait_advice(activity));
        td_write_paint(json, td_time_parts[activity].colour);
        td_json_close(json, '}');
    }
    td_json_close(json, ']');
    td_json_open(json, "quantities", '[');
    for (size_t i = 0; i < info->n_quantities; i++)
        write_quantity(view, i);
    td_json_close(json, ']');
    td_json_open(json, "events", '[');
    for (size_t i = 0; i < view->report->n_events; i++)
        if (td_core_lists_event(view->report, view->core, i))
            td_json_string(json, NULL, view->report->events[i].name);
    td_json_close(json, ']');

    g_autoptr(GPtrArray) rows = write_rows(view);
    td_write_frames(view, rows);
    if (td_write_timeline(view))
        td_write_ranges(view, rows);
    td_write_sources(view, rows);
    td_json_close(json, '}');
}
