/* Listings as JSON. docs/annotate.md gives the fields. */
#include "render/common/listing_words.h"
#include "render/memory/json.h"
#include "render/tables/json_report.h"
#include "render/tables/tables.h"

typedef struct {
    TdJson *json;
    const TdReport *report;
    const TdListing *listing;
} Writer;

static void write_address(TdJson *json, const char *key, uint64_t address) {
    td_json_string(json, key, td_hex(address).text);
}

static void write_share(const Writer *writer, const char *key, uint64_t weight) {
    td_json_number(writer->json, key, td_precise(td_listing_share(writer->listing, weight)));
}

static void write_cost(const Writer *writer, const TdCost *cost) {
    td_json_number(writer->json, "samples", td_whole(cost->samples));
    write_share(writer, "share", cost->weight);
    td_json_open(writer->json, "counts", '{');
    for (size_t i = 0; i < writer->report->n_events; i++) {
        td_json_key(writer->json, writer->report->events[i].name);
        td_json_number(writer->json, NULL, td_whole(cost->counts ? cost->counts[i] : 0));
    }
    td_json_close(writer->json, '}');
    td_json_memory(writer->json, cost->memory);
}

static void write_line(TdJson *json, const TdListedLine *line) {
    td_json_string(json, "file", line->file->name);
    td_json_number(json, "line", td_whole(line->number));
    td_json_optional_string(json, "source", line->text);
}

static void write_verdict(TdJson *json, const TdCore *core, const TdRow *row) {
    td_json_string(json, "bound", row->bound >= 0 ? core->info->quantities[row->bound].id : NULL);
    td_json_string(json, "quality", td_quality_name(row->quality));
}

static void write_loop(const Writer *writer, const TdListedLoop *loop) {
    TdJson *json = writer->json;
    td_json_open_flat(json, NULL, '{');
    write_address(json, "address", loop->address);
    td_json_string(json, "place", loop->place);
    td_json_number(json, "depth", td_whole(loop->depth));
    write_share(writer, "share", loop->weight);
    write_share(writer, "own_share", loop->own_weight);
    if (loop->row)
        write_verdict(json, writer->listing->core, loop->row);
    td_json_close(json, '}');
}

static void write_step(const Writer *writer, const TdListedStep *step) {
    TdJson *json = writer->json;
    td_json_open_flat(json, NULL, '{');
    if (step->text) {
        write_address(json, "address", step->address);
        td_json_string(json, "text", step->text);
        td_json_string(json, "kind", td_instruction_kind_name(step->kind));
        td_json_optional_string(json, "callee", step->callee);
    } else {
        td_json_number(json, "folded", td_whole(step->n_folded));
    }
    if (step->line)
        write_line(json, step->line);
    write_cost(writer, &step->cost);
    td_json_close(json, '}');
}

static void write_part(const Writer *writer, const TdListedPart *part) {
    TdJson *json = writer->json;
    td_json_open(json, NULL, '{');
    write_address(json, "entry", part->entry);
    if (part->loop)
        write_address(json, "loop", part->loop->address);
    write_share(writer, "share", part->cost.weight);
    td_json_memory(json, part->cost.memory);
    td_json_open(json, "instructions", '[');
    for (guint i = 0; i < part->steps->len; i++)
        write_step(writer, &g_array_index(part->steps, TdListedStep, i));
    td_json_close(json, ']');
    td_json_close(json, '}');
}

static void write_code(const Writer *writer) {
    TdJson *json = writer->json;
    const TdListing *listing = writer->listing;
    td_json_open(json, "loops", '[');
    for (guint i = 0; i < listing->loops->len; i++)
        write_loop(writer, listing->loops->pdata[i]);
    td_json_close(json, ']');
    td_json_open(json, "lines", '[');
    for (guint i = 0; i < listing->lines->len; i++) {
        const TdListedLine *line = listing->lines->pdata[i];
        td_json_open_flat(json, NULL, '{');
        write_line(json, line);
        write_cost(writer, &line->cost);
        td_json_close(json, '}');
    }
    td_json_close(json, ']');
    td_json_open(json, "parts", '[');
    for (guint i = 0; i < listing->parts->len; i++)
        write_part(writer, listing->parts->pdata[i]);
    td_json_close(json, ']');
    write_share(writer, "cold_share", listing->cold.weight);
    write_share(writer, "unread_share", listing->unread.weight);
}

static void write_listing(const Writer *writer) {
    TdJson *json = writer->json;
    const TdListing *listing = writer->listing;
    const TdRow *row = listing->function;
    g_autofree char *remarks = td_listing_remarks(writer->report, listing);
    td_json_open(json, NULL, '{');
    td_json_string(json, "name", row->name);
    td_json_string(json, "dso", row->dso);
    td_json_optional_string(json, "unit", row->unit);
    td_json_string(json, "pmu", listing->core->info->pmu);
    td_json_number(json, "samples", td_whole(row->samples));
    td_json_number(json, "share", td_precise(row->share));
    write_verdict(json, listing->core, row);
    td_json_optional_string(json, "remarks", *remarks ? remarks : NULL);
    td_json_memory(json, row->memory);
    td_json_core_memory(json, listing->core, row);
    write_code(writer);
    td_json_close(json, '}');
}

bool td_write_annotation_json(const TdAnnotation *annotation, const TdRenderOptions *options,
                              GString *out, G_GNUC_UNUSED GError **error) {
    TdJson json = {.out = out, .sink = options->sink};
    td_json_open(&json, NULL, '{');
    td_json_number(&json, "format", td_whole(1));
    td_json_bool(&json, "simulated", annotation->report->simulated);
    td_json_notices(&json, annotation->report->notices);
    td_json_open(&json, "functions", '[');
    for (guint i = 0; i < annotation->listings->len; i++)
        write_listing(&(Writer){&json, annotation->report, annotation->listings->pdata[i]});
    td_json_close(&json, ']');
    td_json_close(&json, '}');
    return true;
}
