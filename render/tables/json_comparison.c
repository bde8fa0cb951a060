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
} Compared;

typedef void ComparedWriter(TdJson *json, const Compared *at);

static void open_change(TdJson *json, const Compared *at) {
    const TdRow *row = at->row->cells[at->run].row;
    td_json_open_flat(json, NULL, '{');
    td_json_string(json, "run", at->label);
    td_json_string(json, "name", at->row->name);
    td_json_optional_string(json, "dso", at->row->dso);
    td_json_optional_string(json, "unit", row ? row->unit : NULL);
    td_json_string(json, "pmu", at->core->cores[at->run]->info->pmu);
}

static void write_quantities(TdJson *json, const Compared *at, size_t from, size_t to) {
    const TdComparedCell *cell = &at->row->cells[at->run];
    for (size_t i = from; cell->row && i < to; i++) {
        const TdQuantity *quantity = &at->core->quantities[i];
        const TdChange *change = &cell->changes[i];
        if (!isfinite(change->delta) || !td_level_shows(quantity, at->options, G_MAXINT))
            continue;
        open_change(json, at);
        td_json_string(json, i < at->core->n_nodes ? "node" : "metric", quantity->id);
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

static void write_nodes(TdJson *json, const Compared *at) {
    write_quantities(json, at, 0, at->core->n_nodes);
}

static void write_useful_nodes(TdJson *json, const Compared *at) {
    Compared useful = *at;
    useful.row = &at->core->useful;
    if (at->row == &at->core->total)
        write_nodes(json, &useful);
}

static void write_metrics(TdJson *json, const Compared *at) {
    write_quantities(json, at, at->core->n_nodes, at->core->n_quantities);
}

static void write_time(TdJson *json, const Compared *at) {
    const TdComparedCell *cell = &at->row->cells[at->run];
    if (!isfinite(cell->delta_weight))
        return;
    open_change(json, at);
    td_json_string(json, "event", at->core->cores[at->run]->info->weight_name);
    td_json_number(json, "value", td_fixed(cell->weight, 0));
    td_json_number(json, "delta", td_fixed(cell->delta_weight, 0));
    td_json_bool(json, "significant", cell->weight_significant);
    td_json_close(json, '}');
}

static void write_summary(TdJson *json, const Compared *at) {
    if (at->row != &at->core->total)
        return;
    g_autofree char *text = td_summary_text(at->core, at->run, NULL);
    open_change(json, at);
    td_json_string(json, "text", text);
    td_json_close(json, '}');
}

static void write_list(TdJson *json, const char *key, ComparedWriter *write,
                       const TdComparison *comparison, const TdRenderOptions *options) {
    td_json_open(json, key, '[');
    for (size_t c = 0; c < comparison->n_cores; c++) {
        const TdComparedCore *core = &comparison->cores[c];
        g_autoptr(GArray) rows = td_select_compared_rows(core, options, SIZE_MAX);
        for (size_t run = 1; run < comparison->n_runs; run++) {
            if (!core->cores[run])
                continue;
            Compared at = {core, &core->total, run, comparison->runs[run].label, options};
            write(json, &at);
            for (guint i = 0; i < rows->len; i++) {
                at.row = &core->rows[g_array_index(rows, size_t, i)];
                write(json, &at);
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
