#include "render/memory/json.h"

#include "render/memory/words.h"

enum {
    MOST_USES = 100
};

static void write_count(TdJson *json, const char *key, uint64_t count) {
    td_json_number(json, key, td_whole(count));
}

static void write_sums(TdJson *json, const TdAccessSums *sums) {
    write_count(json, "samples", sums->samples);
    write_count(json, "latency", sums->latency);
}

static void write_details(TdJson *json, const TdAccessSums *sums) {
    write_count(json, "loads", sums->loads);
    write_count(json, "stores", sums->stores);
    write_count(json, "timed", sums->timed);
    td_json_optional_number(json, "mean_latency", td_precise(td_mean_latency(sums)));
    for (TdPercentile rank = 0; rank < TD_N_PERCENTILES; rank++)
        td_json_optional_number(json, td_percentile_id(rank), td_precise(sums->percentiles[rank]));
    if (sums->tlb_known) {
        write_count(json, "tlb_known", sums->tlb_known);
        write_count(json, "tlb_misses", sums->tlb_misses);
    }
    write_count(json, "remote", sums->remote);
    write_count(json, "contended", sums->contended);
    write_count(json, "atomic", sums->locked);
}

static void write_levels(TdJson *json, const char *key, const TdMemory *memory,
                         void (*write)(TdJson *, const TdAccessSums *)) {
    td_json_open(json, key, '{');
    for (size_t i = 0; i < memory->n_levels; i++) {
        td_json_open(json, td_level_id(memory->levels[i].level), '{');
        write(json, &memory->levels[i]);
        td_json_close(json, '}');
    }
    td_json_close(json, '}');
}

void td_json_memory(TdJson *json, const TdMemory *memory) {
    if (!memory)
        return;
    td_json_open_flat(json, "memory", '{');
    write_sums(json, &memory->all);
    write_details(json, &memory->all);
    write_levels(json, "levels", memory, write_sums);
    write_levels(json, "level_details", memory, write_details);
    td_json_close(json, '}');
}

void td_json_use_names(TdJson *json, const TdDataUse *use) {
    td_json_string(json, "data", use->data);
    td_json_string(json, "function", use->function);
    td_json_string(json, "dso", use->dso);
    td_json_optional_string(json, "place", use->place);
    td_json_optional_string(json, "file", use->file);
    if (use->file)
        td_json_number(json, "line", td_fixed(use->line, 0));
}

static void write_uses(TdJson *json, const char *key, const TdDataUse *uses, size_t n_uses,
                       bool with_offsets) {
    td_json_open(json, key, '[');
    for (size_t i = 0; i < n_uses; i++) {
        const TdDataUse *use = &uses[i];
        td_json_open_flat(json, NULL, '{');
        if (with_offsets)
            write_count(json, "offset", use->offset);
        if (use->offset_in_variable >= 0)
            write_count(json, "offset_in_variable", (uint64_t)use->offset_in_variable);
        if (use->thread) {
            td_json_string(json, "thread", use->thread);
            td_json_number(json, "tid", td_fixed(use->tid, 0));
        }
        td_json_use_names(json, use);
        write_count(json, "samples", use->samples);
        td_json_number(json, "share", td_precise(use->share));
        td_json_memory(json, use->memory);
        td_json_close(json, '}');
    }
    td_json_close(json, ']');
}

void td_json_data(TdJson *json, const TdCore *core, const TdRow *row) {
    td_json_string(json, "kind", row->label->kind);
    TdTouches touches = td_core_touches(core, row);
    if (touches.n_uses == 0)
        return;
    write_count(json, "threads", touches.n_threads);
    write_uses(json, "touched_by", touches.uses, touches.n_uses, false);
}

static void write_lines(TdJson *json, const TdCore *core) {
    size_t n_lines = 0;
    const TdContendedLine *lines = td_core_contended_lines(core, &n_lines);
    write_count(json, "line_size", td_core_line_size(core));
    td_json_open(json, "contended_lines", '[');
    for (size_t i = 0; i < n_lines; i++) {
        const TdContendedLine *line = &lines[i];
        td_json_open(json, NULL, '{');
        td_json_string(json, "address", td_hex(line->address).text);
        td_json_string(json, "process", line->process);
        td_json_string(json, "sharing", td_sharing_id(line->sharing));
        write_count(json, "threads", line->n_threads);
        td_json_number(json, "share", td_precise(line->share));
        td_json_memory(json, line->memory);
        write_uses(json, "uses", line->uses, line->n_uses, true);
        td_json_close(json, '}');
    }
    td_json_close(json, ']');
}

void td_json_core_memory(TdJson *json, const TdCore *core, const TdRow *function) {
    if (!core->total.memory)
        return;
    TdThresholds range = td_core_thresholds(core);
    g_autoptr(GArray) uses = td_core_uses(core, function, MOST_USES);
    td_json_open(json, "accesses", '{');
    td_json_number(json, "latency_threshold", range.most ? td_whole(range.most) : (TdNumber){""});
    if (range.least != range.most)
        write_count(json, "least_latency_threshold", range.least);
    write_uses(json, "uses", (const TdDataUse *)uses->data, uses->len, false);
    if (!function)
        write_lines(json, core);
    td_json_close(json, '}');
}

static void write_shown_level(TdJson *json, const char *title, const TdAccessSums *sums,
                              const TdAccessSums *whole) {
    td_json_open(json, NULL, '[');
    td_json_string(json, NULL, title);
    td_json_string(json, NULL, td_fixed(td_memory_share(sums, whole), 1).text);
    td_json_string(json, NULL, td_grouped(sums->samples).text);
    td_json_string(json, NULL, td_cycles(td_mean_latency(sums)).text);
    td_json_string(json, NULL, td_cycles(sums->percentiles[TD_P95]).text);
    td_json_string(json, NULL, td_fixed(td_tlb_miss_share(sums), 1).text);
    if (sums != whole) {
        g_autofree char *colour = g_strdup_printf("#%06x", td_level_swatch(sums->level).colour);
        td_json_string(json, NULL, colour);
    }
    td_json_close(json, ']');
}

void td_json_shown_memory(TdJson *json, const TdMemory *memory) {
    if (!memory)
        return;
    td_json_open(json, "memory", '[');
    for (size_t i = 0; i < memory->n_levels; i++)
        write_shown_level(json, td_level_title(memory->levels[i].level), &memory->levels[i],
                          &memory->all);
    write_shown_level(json, "All", &memory->all, &memory->all);
    td_json_close(json, ']');
}
