/* One rectangular table, written as it goes. The code that writes a line writes the headings too,
 * so the two cannot disagree. */
#include "base/text.h"
#include "metrics/memory/memory.h"
#include "render/common/numbers.h"
#include "render/common/rows.h"
#include "render/common/wording.h"
#include "render/tables/tables.h"

#include <math.h>
#include <string.h>

typedef struct {
    GString *out;
    TdSink *sink;
    GString *headings; /* NULL once the first line has been written */
} Csv;

static void put_text(GString *out, const char *text) {
    g_autofree char *printable = td_printable(text);
    char first = printable[strspn(printable, " ")];
    bool quoted = strpbrk(printable, ",;\"") != NULL;
    g_string_append(out, quoted ? "\"" : "");
    /* A spreadsheet would run it as a formula. */
    g_string_append(out, first && strchr("=+-@", first) ? "'" : "");
    for (const char *at = printable; *at; at++) {
        if (*at == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *at);
    }
    g_string_append(out, quoted ? "\"" : "");
}

static void end_field(Csv *csv, const char *heading, const char *suffix) {
    g_string_append_c(csv->out, ',');
    if (!csv->headings)
        return;
    g_autofree char *whole = g_strconcat(heading, suffix, NULL);
    put_text(csv->headings, whole);
    g_string_append_c(csv->headings, ',');
}

static void text_field(Csv *csv, const char *heading, const char *text) {
    if (text)
        put_text(csv->out, text);
    end_field(csv, heading, "");
}

static void number_field(Csv *csv, const char *heading, const char *suffix, TdNumber number) {
    g_string_append(csv->out, number.text);
    end_field(csv, heading, suffix);
}

/* Empty where the number that it qualifies is missing. */
static void truth_field(Csv *csv, const char *heading, const char *suffix, bool truth, double of) {
    g_string_append(csv->out, !isfinite(of) ? "" : truth ? "true" : "false");
    end_field(csv, heading, suffix);
}

static void end_line(Csv *csv) {
    csv->out->str[csv->out->len - 1] = '\n';
    if (csv->headings) {
        csv->headings->str[csv->headings->len - 1] = '\n';
        g_string_prepend(csv->out, csv->headings->str);
        g_string_free(g_steal_pointer(&csv->headings), true);
    }
    td_drain_if_full(csv->sink, csv->out);
}

static void interval_fields(Csv *csv, const char *prefix, const TdValue *value, TdUnit unit) {
    number_field(csv, prefix, *prefix ? "_low" : "low", td_in_full(value->low, unit));
    number_field(csv, prefix, *prefix ? "_high" : "high", td_in_full(value->high, unit));
    truth_field(csv, prefix, *prefix ? "_flagged" : "flagged", value->flagged, value->value);
}

static void verdict_fields(Csv *csv, const TdCore *core, const TdRow *row) {
    const TdQuantity *nodes = core->info->quantities;
    g_autofree char *rivals = NULL;
    if (row->rivals[0] >= 0 && row->rivals[1] >= 0)
        rivals = g_strjoin(" ", nodes[row->rivals[0]].id, nodes[row->rivals[1]].id, NULL);
    text_field(csv, "quality", td_quality_name(row->quality));
    text_field(csv, "bound", row->bound >= 0 ? nodes[row->bound].id : NULL);
    text_field(csv, "too_close_to_call", rivals);
    truth_field(csv, "out_of_range", "", row->out_of_range, 0);
    text_field(csv, "sound_caller", row->sound_caller ? row->sound_caller->name : NULL);
}

/* With "only", since a cell that began with an option's dashes would look like a formula. */
static void filter_field(Csv *csv, const TdReport *report) {
    g_autofree char *text = report->filters ? g_strconcat("only ", report->filters, NULL) : NULL;
    text_field(csv, "filters", text);
}

static void activity_fields(Csv *csv, const TdReport *report, const TdRow *row) {
    text_field(csv, "activity", td_activity_name(row->activity));
    number_field(csv, "useful_share", "", td_precise(row->activities[TD_USEFUL]));
    if (!td_is_parallel(&report->parallel))
        return;
    const TdRowBalance *balance =
        row->balance ? row->balance : &(TdRowBalance){NAN, NAN, NAN, false};
    number_field(csv, "balance_", "min", td_precise(balance->min));
    number_field(csv, "balance_", "mean", td_precise(balance->mean));
    number_field(csv, "balance_", "max", td_precise(balance->max));
}

/* The lines of one core. The columns are those of all cores, which on a hybrid CPU differ. */
typedef struct {
    Csv *csv;
    const TdReport *report;
    const TdCore *core;
    const GPtrArray *columns; /* of TdQuantity */
    const int *indices;       /* of each column among the core's quantities, or -1 */
} Sheet;

static void figure_fields(const Sheet *sheet, const TdRow *row, bool intervals) {
    static const TdValue missing = {NAN, NAN, NAN, false};
    Csv *csv = sheet->csv;
    for (guint i = 0; i < sheet->columns->len; i++) {
        const TdQuantity *quantity = sheet->columns->pdata[i];
        int index = sheet->indices[i];
        const TdValue *value = index < 0 ? &missing : &row->values[index];
        number_field(csv, quantity->id, "", td_in_full(value->value, quantity->unit));
        if (intervals && quantity->level > 0)
            interval_fields(csv, quantity->id, value, quantity->unit);
        if (quantity->estimate)
            truth_field(csv, quantity->id, "_estimate", true, value->value);
    }
    for (size_t i = 0; i < sheet->report->n_events; i++)
        number_field(csv, sheet->report->events[i].name, "", td_whole(row->counts[i]));
    text_field(csv, "pmu", sheet->core->info->pmu);
    text_field(csv, "model", sheet->core->info->model);
    if (sheet->report->simulated)
        text_field(csv, "simulated", "true");
    if (sheet->report->filters)
        filter_field(csv, sheet->report);
    if (sheet->core->useful)
        activity_fields(csv, sheet->report, row);
    end_line(csv);
}

static void code_fields(Csv *csv, TdDimension by, const TdRow *row) {
    const TdLabel *label = row->label ? row->label : &(TdLabel){0};
    /* A spreadsheet would take 1e20 for a number. */
    g_autofree char *digits = td_address_text(row);
    g_autofree char *address = digits ? g_strconcat("0x", digits, NULL) : NULL;
    text_field(csv, "address", address);
    text_field(csv, "file", row->file ? td_base_name(row->file) : NULL);
    number_field(csv, "line", "", td_fixed(row->file ? (double)row->number : NAN, 0));
    if (by == TD_BY_LOOP) {
        number_field(csv, "depth", "", td_whole(label->depth));
    } else {
        text_field(csv, "text", label->text);
        text_field(csv, "kind", label->kind);
    }
}

static void mix_fields(Csv *csv, const TdMix *mix) {
    for (TdInstructionKind kind = 0; kind < TD_INSTRUCTION_KINDS; kind++)
        number_field(csv, "mix_", td_instruction_kind_name(kind),
                     td_precise(mix ? mix->kinds[kind] : NAN));
    number_field(csv, "mix_", "unknown", td_precise(mix ? mix->unknown : NAN));
    number_field(csv, "vector_share", "", td_precise(mix ? mix->vector_share : NAN));
    number_field(csv, "vector_bits", "", td_vector_bits(mix ? mix : &(TdMix){0}));
}

static void access_fields(Csv *csv, const char *prefix, const TdAccessSums *sums) {
    number_field(csv, prefix, "samples", td_whole(sums->samples));
    number_field(csv, prefix, "latency", td_whole(sums->latency));
    number_field(csv, prefix, "mean_latency", td_precise(td_mean_latency(sums)));
    for (TdPercentile rank = 0; rank < TD_N_PERCENTILES; rank++)
        number_field(csv, prefix, td_percentile_id(rank), td_precise(sums->percentiles[rank]));
    number_field(csv, prefix, "tlb_misses",
                 sums->tlb_known ? td_whole(sums->tlb_misses) : (TdNumber){""});
}

/* For the levels that any core has. */
static void memory_fields(const Sheet *sheet, const TdMemory *memory) {
    const TdReport *report = sheet->report;
    bool used[TD_N_LEVELS] = {false}, any = false;
    for (const TdCore *core = report->cores; core < report->cores + report->n_cores; core++)
        for (size_t i = 0; core->total.memory && i < core->total.memory->n_levels; i++)
            any = used[core->total.memory->levels[i].level] = true;
    if (!any)
        return;
    const TdAccessSums *all = td_memory_sums(memory);
    uint32_t threshold = td_core_thresholds(sheet->core).most;
    access_fields(sheet->csv, "memory_", all);
    number_field(sheet->csv, "memory_", "stores", td_whole(all->stores));
    number_field(sheet->csv, "memory_", "remote", td_whole(all->remote));
    number_field(sheet->csv, "memory_", "contended", td_whole(all->contended));
    number_field(sheet->csv, "latency_threshold", "",
                 threshold ? td_whole(threshold) : (TdNumber){""});
    for (TdMemoryLevel level = 0; level < TD_N_LEVELS; level++) {
        if (!used[level])
            continue;
        g_autofree char *prefix = g_strconcat("memory_", td_level_id(level), "_", NULL);
        access_fields(sheet->csv, prefix, td_memory_level(memory, level));
    }
}

static void put_row(const Sheet *sheet, const TdRow *row) {
    Csv *csv = sheet->csv;
    TdDimension by = sheet->report->by;
    text_field(csv, "name", row->name);
    text_field(csv, "dso", row->dso);
    text_field(csv, "unit", row->unit);
    if (by == TD_BY_LINE || td_rows_have_addresses(by))
        text_field(csv, "function", row->function);
    if (td_rows_have_addresses(by))
        code_fields(csv, by, row);
    if (by == TD_BY_DATA)
        text_field(csv, "kind", row->label ? row->label->kind : NULL);
    if (td_row_number_name(by))
        number_field(csv, td_row_number_name(by), "", td_fixed(row->number, 0));
    number_field(csv, "samples", "", td_whole(row->samples));
    number_field(csv, "share", "", td_precise(row->share));
    if (sheet->report->has_mix)
        mix_fields(csv, row->mix);
    verdict_fields(csv, sheet->core, row);
    memory_fields(sheet, row->memory);
    figure_fields(sheet, row, true);
}

static void put_slices(const Sheet *sheet) {
    for (size_t i = 0; i < td_core_n_lanes(sheet->core); i++) {
        const TdTimeLane *lane = td_core_lane(sheet->core, i);
        for (size_t slice = 0; slice < lane->n_slices; slice++) {
            text_field(sheet->csv, "thread", lane->name);
            number_field(sheet->csv, "start", "",
                         td_precise((double)slice * td_core_slice_seconds(sheet->core)));
            figure_fields(sheet, &lane->slices[slice], false);
        }
    }
}

static GPtrArray *columns_of(const TdReport *report, const TdRenderOptions *options) {
    GPtrArray *columns = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (const TdCore *core = report->cores; core < report->cores + report->n_cores; core++)
        for (size_t i = 0; i < core->info->n_quantities; i++) {
            const TdQuantity *quantity = &core->info->quantities[i];
            if (td_level_shows(quantity, options, G_MAXINT) &&
                g_hash_table_add(seen, (char *)quantity->id))
                g_ptr_array_add(columns, (void *)quantity);
        }
    return columns;
}

static void put_core(const Sheet *sheet, const TdRenderOptions *options) {
    const TdCore *core = sheet->core;
    if (options->chart == TD_CHART_TIMELINE && td_core_n_lanes(sheet->report->cores) > 0) {
        put_slices(sheet);
        return;
    }
    g_autoptr(GArray) ranks = td_select_rows(core, options, SIZE_MAX);
    for (guint i = 0; i < ranks->len; i++)
        put_row(sheet, td_core_row(core, g_array_index(ranks, size_t, i)));
    if (ranks->len == 0)
        put_row(sheet, &core->total);
    if (core->idle && ranks->len == core->n_rows)
        put_row(sheet, core->idle);
}

static void csv_deinit(Csv *csv) {
    if (csv->headings)
        g_string_free(csv->headings, true);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Csv, csv_deinit)

bool td_write_csv(const TdReport *report, const TdRenderOptions *options, GString *out,
                  G_GNUC_UNUSED GError **error) {
    g_auto(Csv) csv = {out, options->sink, g_string_new(NULL)};
    g_autoptr(GPtrArray) columns = columns_of(report, options);
    g_autofree int *indices = g_new(int, columns->len + 1);
    for (const TdCore *core = report->cores; core < report->cores + report->n_cores; core++) {
        for (guint i = 0; i < columns->len; i++)
            indices[i] = td_core_quantity(core, ((TdQuantity *)columns->pdata[i])->id);
        put_core(&(Sheet){&csv, report, core, columns, indices}, options);
    }
    return true;
}

/* One row of one run, which gets a line for its time and one for each quantity. */
typedef struct {
    const TdRun *run;
    const TdCore *core;
    const TdComparedRow *row;
    const TdComparedCell *cell;
} Compared;

static void put_change(Csv *csv, const Compared *at, const TdQuantity *quantity,
                       const TdChange *change) {
    const TdRow *row = at->cell->row;
    text_field(csv, "run", at->run->label);
    text_field(csv, "name", at->row->name);
    text_field(csv, "dso", at->row->dso);
    text_field(csv, "quantity", quantity->id);
    text_field(csv, "in", td_unit_name(quantity->unit));
    number_field(csv, "value", "", td_in_full(change->value.value, quantity->unit));
    interval_fields(csv, "", &change->value, quantity->unit);
    number_field(csv, "delta", "", td_in_full(change->delta, quantity->unit));
    truth_field(csv, "significant", "", change->significant, change->delta);
    number_field(csv, "delta_cycles", "", td_fixed(change->delta_cycles, 0));
    truth_field(csv, "cycles_significant", "", change->cycles_significant, change->delta_cycles);
    truth_field(csv, "estimate", "", quantity->estimate, 0);
    number_field(csv, "samples", "", td_whole(row ? row->samples : 0));
    text_field(csv, "quality", row ? td_quality_name(row->quality) : NULL);
    text_field(csv, "bound",
               row && row->bound >= 0 ? at->core->info->quantities[row->bound].id : NULL);
    text_field(csv, "pmu", at->core->info->pmu);
    truth_field(csv, "simulated", "", at->run->report->simulated, 0);
    number_field(csv, "repeats", "", td_whole(at->run->repeats));
    filter_field(csv, at->run->report);
    number_field(csv, "elapsed", "", td_precise(at->run->report->parallel.elapsed));
    number_field(csv, "speedup", "", td_precise(at->run->scaling.speedup));
    end_line(csv);
}

static void put_compared_row(Csv *csv, const TdComparison *comparison, const TdComparedCore *core,
                             const TdComparedRow *row, const TdRenderOptions *options) {
    for (size_t run = 0; run < comparison->n_runs; run++) {
        const TdComparedCell *cell = &row->cells[run];
        Compared at = {&comparison->runs[run], core->cores[run], row, cell};
        if (!at.core)
            continue;
        TdQuantity weight = {.id = at.core->info->weight_name, .unit = TD_UNIT_COUNT};
        TdChange time = {
            .value = {.value = td_core_amount(at.core, cell->weight), .low = NAN, .high = NAN},
            .delta = run > 0 ? cell->delta_weight : NAN,
            .significant = cell->weight_significant,
            .delta_cycles = NAN};
        put_change(csv, &at, &weight, &time);
        for (size_t i = 0; cell->row && i < core->n_quantities; i++)
            if (isfinite(cell->changes[i].value.value) &&
                td_level_shows(&core->quantities[i], options, G_MAXINT))
                put_change(csv, &at, &core->quantities[i], &cell->changes[i]);
    }
}

bool td_write_comparison_csv(const TdComparison *comparison, const TdRenderOptions *options,
                             GString *out, G_GNUC_UNUSED GError **error) {
    g_auto(Csv) csv = {out, options->sink, g_string_new(NULL)};
    for (size_t c = 0; c < comparison->n_cores; c++) {
        const TdComparedCore *core = &comparison->cores[c];
        g_autoptr(GArray) rows = td_select_compared_rows(core, options, SIZE_MAX);
        put_compared_row(&csv, comparison, core, &core->total, options);
        for (guint i = 0; i < rows->len; i++)
            put_compared_row(&csv, comparison, core, &core->rows[g_array_index(rows, size_t, i)],
                             options);
    }
    return true;
}
