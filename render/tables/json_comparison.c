#include "render/common/rows.h"
#include "render/common/sentences.h"
#include "render/tables/json_parallel.h"
#include "render/tables/json_report.h"
#include "render/tables/tables.h"

#include <math.h>

/* One row of one run. */
typedef struct {
    const TdComparedCore *core;
    const TdComparedRow *row;
    size_t run;
    const char *label;
    const TdRenderOptions *options;
} Place;

typedef void PlaceWriter(TdJson *json, const Place *place);

static void open_change(TdJson *json, const Place *place) {
    const TdRow *row = place->row->cells[place->run].row;
    td_json_open_flat(json, NULL, '{');
    td_json_string(json, "run", place->label);
    td_json_string(json, "name", place->row->name);
    td_json_optional_string(json, "dso", place->row->dso);
    td_json_optional_string(json, "unit", row ? row->unit : NULL);
    td_json_string(json, "pmu", place->core->cores[place->run]->info->pmu);
}

static void write_quantities(TdJson *json, const Place *place, size_t from, size_t to) {
    const TdComparedCell *cell = &place->row->cells[place->run];
    for (size_t i = from; cell->row && i < to; i++) {
        const TdQuantity *quantity = &place->core->quantities[i];
        const TdChange *change = &cell->changes[i];
        if (!isfinite(change->delta) || !td_level_shows(quantity, place->options, G_MAXINT))
            continue;
        open_change(json, place);
        td_json_string(json, i < place->core->n_nodes ? "node" : "metric", quantity->id);
        td_json_number(json, "delta", td_in_full(change->delta, quantity->unit));
        td_json_bool(json, "significant", change->significant);
        td_json_value(json, &change->value, quantity->unit);
        if (isfinite(change->delta_cycles)) {
            td_json_number(json, "delta_cycles", td_fixed(change->delta_cycles, 0));
            td_json_bool(json, "cycles_significant", change->cycles_significant);
        }
        td_json_close(json, '}');
    }
}

static void write_nodes(TdJson *json, const Place *place) {
    write_quantities(json, place, 0, place->core->n_nodes);
}

static void write_useful_nodes(TdJson *json, const Place *place) {
    Place useful = *place;
    useful.row = &place->core->useful;
    if (place->row == &place->core->total)
        write_nodes(json, &useful);
}

static void write_metrics(TdJson *json, const Place *place) {
    write_quantities(json, place, place->core->n_nodes, place->core->n_quantities);
}

static void write_time(TdJson *json, const Place *place) {
    const TdComparedCell *cell = &place->row->cells[place->run];
    if (!isfinite(cell->delta_weight))
        return;
    open_change(json, place);
    td_json_string(json, "event", place->core->cores[place->run]->info->weight_name);
    td_json_number(json, "value", td_fixed(cell->weight, 0));
    td_json_number(json, "delta", td_fixed(cell->delta_weight, 0));
    td_json_bool(json, "significant", cell->weight_significant);
    td_json_close(json, '}');
}

static void write_summary(TdJson *json, const Place *place) {
    if (place->row != &place->core->total)
        return;
    g_autofree char *text = td_summary_text(place->core, place->run, NULL);
    open_change(json, place);
    td_json_string(json, "text", text);
    td_json_close(json, '}');
}

static void write_list(TdJson *json, const char *key, PlaceWriter *write,
                       const TdComparison *comparison, const TdRenderOptions *options) {
    td_json_open(json, key, '[');
    for (size_t c = 0; c < comparison->n_cores; c++) {
        const TdComparedCore *core = &comparison->cores[c];
        g_autoptr(GArray) rows = td_select_compared_rows(core, options, SIZE_MAX);
        for (size_t run = 1; run < comparison->n_runs; run++) {
            if (!core->cores[run])
                continue;
            Place place = {core, &core->total, run, comparison->runs[run].label, options};
            write(json, &place);
            for (guint i = 0; i < rows->len; i++) {
                place.row = &core->rows[g_array_index(rows, size_t, i)];
                write(json, &place);
            }
        }
    }
    td_json_close(json, ']');
}

bool td_write_comparison_json(const TdComparison *comparison, const TdRenderOptions *options,
                              GString *out, G_GNUC_UNUSED GError **error) {
    TdJson json = {.out = out, .sink = options->sink};
    td_json_open(&json, NULL, '{');
    td_json_number(&json, "format", td_whole(1));
    td_json_bool(&json, "simulated", comparison->simulated);
    td_json_notices(&json, comparison->notices);
    td_json_open(&json, "runs", '[');
    for (size_t run = 0; run < comparison->n_runs; run++) {
        td_json_open(&json, NULL, '{');
        td_json_string(&json, "label", comparison->runs[run].label);
        td_json_number(&json, "repeats", td_whole(comparison->runs[run].repeats));
        td_json_scaling(&json, comparison, run);
        td_json_report(&json, comparison->runs[run].report, options);
        td_json_close(&json, '}');
    }
    td_json_close(&json, ']');
    write_list(&json, "summaries", write_summary, comparison, options);
    write_list(&json, "changes", write_nodes, comparison, options);
    write_list(&json, "useful_changes", write_useful_nodes, comparison, options);
    write_list(&json, "metric_changes", write_metrics, comparison, options);
    write_list(&json, "time_changes", write_time, comparison, options);
    td_json_close(&json, '}');
    return true;
}
