#include "render/tables/json_report.h"

#include "metrics/engine/validation.h"
#include "render/common/rows.h"
#include "render/common/sentences.h"
#include "render/common/wording.h"
#include "render/memory/json.h"
#include "render/tables/json_parallel.h"
#include "render/tables/tables.h"

#include <math.h>

typedef struct {
    TdJson *json;
    const TdReport *report;
    const TdCore *core;
    const TdRenderOptions *options;
} Writer;

static bool shows(const Writer *writer, size_t quantity) {
    return td_level_shows(&writer->core->info->quantities[quantity], writer->options, G_MAXINT);
}

void td_json_value(TdJson *json, const TdValue *value, TdUnit unit) {
    td_json_number(json, "value", td_in_full(value->value, unit));
    td_json_optional_number(json, "low", td_in_full(value->low, unit));
    td_json_optional_number(json, "high", td_in_full(value->high, unit));
    td_json_bool(json, "flagged", value->flagged);
}

static void write_values(const Writer *writer, const TdRow *row) {
    TdJson *json = writer->json;
    const TdBindingInfo *info = writer->core->info;
    td_json_open_flat(json, "nodes", '{');
    for (size_t i = 0; i < info->n_nodes; i++) {
        if (!isfinite(row->values[i].value) || !shows(writer, i))
            continue;
        td_json_key(json, info->quantities[i].id);
        td_json_open(json, NULL, '{');
        td_json_value(json, &row->values[i], info->quantities[i].unit);
        if (info->quantities[i].estimate)
            td_json_bool(json, "estimate", true);
        td_json_close(json, '}');
    }
    td_json_close(json, '}');

    td_json_open_flat(json, "metrics", '{');
    for (size_t i = info->n_nodes; i < info->n_quantities; i++) {
        if (!isfinite(row->values[i].value))
            continue;
        td_json_key(json, info->quantities[i].id);
        td_json_number(json, NULL, td_precise(row->values[i].value));
    }
    if (row->mix) {
        td_json_optional_number(json, "vector_share", td_precise(row->mix->vector_share));
        td_json_optional_number(json, "vector_bits", td_vector_bits(row->mix));
    }
    td_json_close(json, '}');
}

static void write_counts(const Writer *writer, const TdRow *row) {
    td_json_open_flat(writer->json, "counts", '{');
    for (size_t i = 0; i < writer->report->n_events; i++) {
        td_json_key(writer->json, writer->report->events[i].name);
        td_json_number(writer->json, NULL, td_whole(row->counts[i]));
    }
    td_json_close(writer->json, '}');
}

static void write_verdict(const Writer *writer, const TdRow *row) {
    TdJson *json = writer->json;
    const TdQuantity *nodes = writer->core->info->quantities;
    td_json_string(json, "bound", row->bound >= 0 ? nodes[row->bound].id : NULL);
    td_json_string(json, "quality", td_quality_name(row->quality));
    if (row->rivals[0] >= 0 && row->rivals[1] >= 0) {
        td_json_open_flat(json, "too_close_to_call", '[');
        td_json_string(json, NULL, nodes[row->rivals[0]].id);
        td_json_string(json, NULL, nodes[row->rivals[1]].id);
        td_json_close(json, ']');
    }
    if (row->out_of_range)
        td_json_bool(json, "out_of_range", true);
    td_json_optional_string(json, "sound_caller",
                            row->sound_caller ? row->sound_caller->name : NULL);
}

static void write_mix(TdJson *json, const TdMix *mix) {
    td_json_open_flat(json, "mix", '{');
    for (TdInstructionKind kind = 0; kind < TD_INSTRUCTION_KINDS; kind++)
        td_json_number(json, td_instruction_kind_name(kind), td_precise(mix->kinds[kind]));
    if (mix->unknown > 0)
        td_json_number(json, "unknown", td_precise(mix->unknown));
    td_json_close(json, '}');
    if (mix->vector_bits == TD_VECTOR_SCALABLE)
        td_json_bool(json, "scalable_vectors", true);
}

static void write_code(TdJson *json, TdDimension by, const TdRow *row) {
    g_autofree char *address = td_address_text(row);
    td_json_optional_string(json, "address", address);
    if (row->file)
        td_json_number(json, "line", td_fixed(row->number, 0));
    if (by == TD_BY_LOOP)
        td_json_number(json, "depth", td_whole(row->label->depth));
    td_json_optional_string(json, "text", row->label->text);
    td_json_optional_string(json, "kind", row->label->kind);
}

/* Its members, in an object that the caller has opened. */
static void write_row(const Writer *writer, const TdRow *row) {
    TdJson *json = writer->json;
    td_json_string(json, "name", row->name);
    td_json_string(json, "dso", row->dso);
    td_json_optional_string(json, "unit", row->unit);
    td_json_optional_string(json, "file", row->file);
    td_json_optional_string(json, "function", row->function);
    if (row->label && td_row_number_name(writer->report->by))
        td_json_number(json, td_row_number_name(writer->report->by), td_fixed(row->number, 0));
    if (row->label && td_rows_have_addresses(writer->report->by))
        write_code(json, writer->report->by, row);
    td_json_number(json, "samples", td_whole(row->samples));
    td_json_number(json, "share", td_precise(row->share));
    if (row->mix)
        write_mix(json, row->mix);
    write_counts(writer, row);
    td_json_memory(json, row->memory);
    if (row->label && writer->report->by == TD_BY_DATA)
        td_json_data(json, writer->core, row);
    write_values(writer, row);
    write_verdict(writer, row);
    td_json_row_activity(json, writer->core, row);
}

static void write_rows(const Writer *writer) {
    TdJson *json = writer->json;
    td_json_open(json, "total", '{');
    write_row(writer, &writer->core->total);
    td_json_close(json, '}');
    if (writer->core->useful) {
        td_json_open(json, "useful", '{');
        write_row(writer, writer->core->useful);
        td_json_close(json, '}');
    }

    g_autoptr(GArray) ranks = td_select_rows(writer->core, writer->options, SIZE_MAX);
    td_json_open(json, "rows", '[');
    for (guint i = 0; i < ranks->len; i++) {
        td_json_open_flat(json, NULL, '{');
        write_row(writer, td_core_row(writer->core, g_array_index(ranks, size_t, i)));
        td_json_close(json, '}');
    }
    if (writer->core->idle && ranks->len == writer->core->n_rows) {
        td_json_open_flat(json, NULL, '{');
        write_row(writer, writer->core->idle);
        td_json_close(json, '}');
    }
    td_json_close(json, ']');
}

static void write_quantities(const Writer *writer) {
    TdJson *json = writer->json;
    td_json_open(json, "quantities", '{');
    for (size_t i = 0; i < writer->core->info->n_quantities; i++) {
        const TdQuantity *quantity = &writer->core->info->quantities[i];
        if (!shows(writer, i))
            continue;
        td_json_key(json, quantity->id);
        td_json_open_flat(json, NULL, '{');
        td_json_string(json, "title", quantity->title);
        td_json_string(json, "unit", td_unit_name(quantity->unit));
        td_json_number(json, "level", td_fixed(quantity->level, 0));
        td_json_string(json, "parent", quantity->parent_id);
        td_json_bool(json, "stacks", quantity->stacks);
        td_json_bool(json, "estimate", quantity->estimate);
        td_json_string(json, "validation", td_checked_words(quantity->checked));
        td_json_optional_string(json, "measured_in", quantity->measured_in);
        td_json_close(json, '}');
    }
    td_json_close(json, '}');
}

static void write_findings(const Writer *writer) {
    TdJson *json = writer->json;
    TdFindings findings = td_core_findings(writer->core);
    if (writer->report->children)
        td_name_waiting_callers(writer->core, &findings);
    td_json_open(json, "findings", '[');
    for (size_t i = 0; i < findings.count; i++) {
        const TdFinding *finding = &findings.items[i];
        g_autofree char *text = td_finding_text(writer->core, finding, td_finding_name(finding));
        td_json_open_flat(json, NULL, '{');
        td_json_string(json, "name", finding->row->label ? finding->row->name : NULL);
        td_json_string(json, "text", text);
        td_json_bool(json, "top_down", finding->kind == TD_FINDING_BOTTLENECK);
        if (finding->kind == TD_FINDING_IMBALANCE)
            td_json_number(json, "saving", td_precise(finding->saving));
        if (finding->use)
            td_json_use_names(json, finding->use);
        td_json_string(json, "advice", td_finding_advice(writer->core, finding));
        td_json_close(json, '}');
    }
    td_json_close(json, ']');
}

static void write_spread(TdJson *json, const char *id, const TdSpread *spread) {
    if (!isfinite(spread->median))
        return;
    td_json_key(json, id);
    td_json_open_flat(json, NULL, '{');
    td_json_number(json, "min", td_precise(spread->min));
    td_json_number(json, "median", td_precise(spread->median));
    td_json_number(json, "max", td_precise(spread->max));
    td_json_close(json, '}');
}

static void write_ranks(const Writer *writer, const TdRanks *ranks) {
    TdJson *json = writer->json;
    td_json_open(json, "ranks", '[');
    for (const TdRank *rank = ranks->ranks; rank < ranks->ranks + ranks->n_ranks; rank++) {
        td_json_open_flat(json, NULL, '{');
        td_json_string(json, "name", rank->file);
        td_json_number(json, "samples", td_whole(rank->row.samples));
        td_json_number(json, "weight",
                       td_fixed(td_core_amount(writer->core, (double)rank->row.weight), 0));
        td_json_number(json, "work", td_fixed(td_core_amount(writer->core, (double)rank->work), 0));
        td_json_number(json, "share", td_precise(rank->row.share));
        td_json_number(json, "seconds", td_precise(rank->seconds));
        write_values(writer, &rank->row);
        g_autofree char *reason = td_outlier_text(writer->core, rank);
        td_json_string(json, "outlier", reason);
        td_json_close(json, '}');
    }
    td_json_close(json, ']');

    td_json_open(json, "spread", '{');
    if (writer->core->weight_known) {
        write_spread(json, "weight", &ranks->weight);
        write_spread(json, "work", &ranks->work);
    }
    for (size_t i = 0; i < writer->core->info->n_quantities; i++)
        if (shows(writer, i))
            write_spread(json, writer->core->info->quantities[i].id, &ranks->values[i]);
    td_json_close(json, '}');
}

static void write_lane(const Writer *writer, const TdTimeLane *lane) {
    TdJson *json = writer->json;
    td_json_open(json, NULL, '{');
    td_json_string(json, "name", lane->name);
    td_json_open(json, "slices", '[');
    for (size_t i = 0; i < lane->n_slices; i++) {
        td_json_open_flat(json, NULL, '{');
        td_json_number(json, "start", td_precise((double)i * td_core_slice_seconds(writer->core)));
        write_counts(writer, &lane->slices[i]);
        write_values(writer, &lane->slices[i]);
        if (td_core_waits(writer->core) && lane->slices[i].weight)
            td_json_activities(json, lane->slices[i].activities);
        td_json_close(json, '}');
    }
    td_json_close(json, ']');
    td_json_close(json, '}');
}

static void write_timeline(const Writer *writer) {
    TdJson *json = writer->json;
    td_json_open(json, "timeline", '{');
    td_json_number(json, "slice_seconds", td_precise(td_core_slice_seconds(writer->core)));
    td_json_open(json, "lanes", '[');
    for (size_t lane = 0; lane < td_core_n_lanes(writer->core); lane++)
        write_lane(writer, td_core_lane(writer->core, lane));
    td_json_close(json, ']');
    td_json_close(json, '}');
}

static void write_core(const Writer *writer) {
    TdJson *json = writer->json;
    const TdBindingInfo *info = writer->core->info;
    td_json_open(json, NULL, '{');
    td_json_string(json, "pmu", info->pmu);
    td_json_string(json, "model", info->model);
    td_json_string(json, "model_title", info->model_title);
    td_json_string(json, "validation", info->validation);
    td_json_bool(json, "coarse", info->coarse);
    td_json_string(json, "weight", info->weight_name);
    write_quantities(writer);
    write_findings(writer);
    write_rows(writer);
    td_json_core_memory(json, writer->core, NULL);
    if (writer->core->ranks)
        write_ranks(writer, writer->core->ranks);
    if (td_shows_timeline(writer->report, writer->core, writer->options))
        write_timeline(writer);
    td_json_close(json, '}');
}

void td_json_notices(TdJson *json, const GPtrArray *notices) {
    td_json_open(json, "notices", '[');
    for (guint i = 0; i < notices->len; i++) {
        const TdNotice *notice = notices->pdata[i];
        td_json_open_flat(json, NULL, '{');
        td_json_string(json, "code", notice->code);
        td_json_string(json, "text", notice->text);
        td_json_close(json, '}');
    }
    td_json_close(json, ']');
}

static void write_events(TdJson *json, const TdReport *report) {
    td_json_open(json, "events", '[');
    for (size_t i = 0; i < report->n_events; i++) {
        td_json_open_flat(json, NULL, '{');
        td_json_string(json, "name", report->events[i].name);
        td_json_number(json, "total", td_whole(report->events[i].total));
        td_json_close(json, '}');
    }
    td_json_close(json, ']');
}

static void write_waits(TdJson *json, const TdReport *report) {
    td_json_open(json, "waits", '[');
    for (const TdThreadWait *wait = report->waits; wait < report->waits + report->n_waits; wait++) {
        td_json_open_flat(json, NULL, '{');
        td_json_string(json, "name", wait->name);
        td_json_number(json, "tid", td_fixed(wait->tid, 0));
        td_json_number(json, "running", td_precise(wait->running));
        td_json_number(json, "blocked", td_precise(wait->blocked));
        td_json_number(json, "preempted", td_precise(wait->preempted));
        td_json_close(json, '}');
    }
    td_json_close(json, ']');
}

void td_json_report(TdJson *json, const TdReport *report, const TdRenderOptions *options) {
    td_json_number(json, "format", td_whole(1));
    td_json_optional_string(json, "title", options->title);
    td_json_bool(json, "simulated", report->simulated);
    td_json_string(json, "program", report->program);
    td_json_string(json, "cpu", report->cpu);
    td_json_string(json, "method", report->method);
    td_json_string(json, "filters", report->filters);
    td_json_string(json, "by", td_dimensions[report->by].name);
    td_json_bool(json, "children", report->children);
    td_json_bool(json, "raw", report->raw);
    td_json_number(json, "samples", td_whole(report->samples));
    td_json_number(json, "seconds", td_precise(report->seconds > 0 ? report->seconds : NAN));
    td_json_number(json, "excluded_share", td_precise(report->excluded_share));
    td_json_parallel(json, report);
    write_events(json, report);
    td_json_notices(json, report->notices);
    td_json_open(json, "cores", '[');
    for (size_t i = 0; i < report->n_cores; i++)
        write_core(&(Writer){json, report, &report->cores[i], options});
    td_json_close(json, ']');
    if (report->n_waits > 0)
        write_waits(json, report);
}

bool td_write_json(const TdReport *report, const TdRenderOptions *options, GString *out,
                   G_GNUC_UNUSED GError **error) {
    TdJson json = {.out = out, .sink = options->sink};
    td_json_open(&json, NULL, '{');
    td_json_report(&json, report, options);
    td_json_close(&json, '}');
    return true;
}
