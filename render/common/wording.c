#include "render/common/wording.h"

#include "base/clock.h"
#include "metrics/weights.h"
#include "render/common/numbers.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *symbol, *meaning, *cause;
} marks_by_kind[TD_N_MARKS] = {
    [TD_MARK_FLAGGED] = {"*", "past its threshold", NULL},
    [TD_QUALITY_THIN] = {"†", "thin: too few samples", "too few samples"},
    [TD_QUALITY_BLENDED] = {"‡", "blended: mixed with the code that runs around it", "blended"},
    [TD_QUALITY_IN_STEP] = {"¶", "may be in step with the sampling period", "may be in step"},
    [TD_QUALITY_SHORT_TASKS] = {"§", "short tasks: part of the counts went unsampled",
                                "short tasks"},
    [TD_QUALITY_THROTTLED] = {"#", "throttled: the kernel paused sampling", "throttled"},
    [TD_QUALITY_LOST] = {"°", "the kernel dropped samples", "samples lost"},
    [TD_QUALITY_MULTIPLEXED] = {"^", "multiplexed: events were counted at different times",
                                "multiplexed"},
    [TD_QUALITY_NOT_COUNTED] = {"?", "events of level 1 counted nothing", "not counted"},
    [TD_QUALITY_BROKEN_STACKS] = {"↑", "at least this share: call stacks lack callers",
                                  "broken stacks"},
    [TD_MARK_OUT_OF_RANGE] = {"!", "out of range: the counts disagree", "out of range"},
    [TD_MARK_ESTIMATE] = {"≈", "an estimate, not a measurement", NULL},
    [TD_MARK_INSIGNIFICANT] = {"~", "not significant", NULL},
};

static const struct {
    const char *heading, *plural;
} row_kinds[TD_N_DIMENSIONS] = {
    [TD_BY_FUNCTION] = {"Function", "functions"},
    [TD_BY_DSO] = {"Binary", "binaries"},
    [TD_BY_PROCESS] = {"Process", "processes"},
    [TD_BY_THREAD] = {"Thread", "threads"},
    [TD_BY_CPU] = {"CPU", "CPUs"},
    [TD_BY_ACTIVITY] = {"Activity", "activities"},
    [TD_BY_FILE] = {"File", "files"},
    [TD_BY_LINE] = {"Line", "lines"},
    [TD_BY_LOOP] = {"Loop", "loops"},
    [TD_BY_INSTRUCTION] = {"Address", "instructions"},
    [TD_BY_DATA] = {"Data", "data"},
    [TD_BY_TOTAL] = {"Scope", "rows"},
};

const char *td_mark_symbol(TdMark mark) {
    return marks_by_kind[mark].symbol;
}

const char *td_mark_meaning(TdMark mark) {
    return marks_by_kind[mark].meaning;
}

const char *td_mark_cause(TdMark mark) {
    return marks_by_kind[mark].cause;
}

TdMarks td_row_marks(const TdRow *row) {
    TdMarks marks = row->quality == TD_QUALITY_OK ? 0 : 1U << row->quality;
    return row->out_of_range ? marks | 1U << TD_MARK_OUT_OF_RANGE : marks;
}

TdMarks td_shown_marks(const TdRow *row, size_t n_ratios) {
    return n_ratios > 0 || row->quality == TD_QUALITY_BROKEN_STACKS ? td_row_marks(row) : 0;
}

char *td_mark_symbols(TdMarks marks) {
    GString *symbols = g_string_new(NULL);
    for (TdMark mark = 0; mark < TD_N_MARKS; mark++)
        if (marks & 1U << mark)
            g_string_append(symbols, td_mark_symbol(mark));
    return g_string_free(symbols, false);
}

char *td_mark_legend(TdMarks marks) {
    GString *legend = g_string_new(NULL);
    for (TdMark mark = 0; mark < TD_N_MARKS; mark++)
        if (marks & 1U << mark)
            g_string_append_printf(legend, "%s%s %s", legend->len ? TD_LEGEND_SEPARATOR : "",
                                   td_mark_symbol(mark), td_mark_meaning(mark));
    return g_string_free(legend, false);
}

const char *td_row_heading(TdDimension by) {
    return row_kinds[by].heading;
}

const char *td_row_plural(TdDimension by) {
    return row_kinds[by].plural;
}

const char *td_unit_words(TdUnit unit) {
    return unit == TD_UNIT_SLOTS     ? "% of slots"
           : unit == TD_UNIT_CYCLES  ? "% of cycles"
           : unit == TD_UNIT_UOPS    ? "% of uops"
           : unit == TD_UNIT_PERCENT ? "%"
                                     : "";
}

const char *td_unit_title(TdUnit unit) {
    return unit == TD_UNIT_SLOTS ? "% of pipeline slots" : td_unit_words(unit);
}

const char *td_weight_title(const TdCore *core) {
    return td_is_clock(core->info->weight_name)     ? "CPU time"
           : td_is_off_cpu(core->info->weight_name) ? "time asleep"
                                                    : core->info->weight_name;
}

char *td_cpu_title(const TdReport *report) {
    static const char padding[] = "0x00000000";
    if (report->cpu && g_str_has_prefix(report->cpu, padding))
        return g_strconcat("Arm MIDR 0x", report->cpu + strlen(padding), NULL);
    return g_strdup(report->cpu);
}

bool td_excludes_much(const TdReport *report) {
    return report->excluded_share >= 0.5;
}

char *td_model_phrase(const TdBindingInfo *info) {
    return info->proposal ? g_strdup_printf("%s model (%s)", info->model_title, info->proposal)
                          : g_strconcat(info->model_title, " model", NULL);
}

char *td_provenance(const TdReport *report, const TdCore *core, const char *separator) {
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    if (report->simulated)
        g_ptr_array_add(parts, g_strdup("Simulated counts"));
    if (report->cpu)
        g_ptr_array_add(parts, td_cpu_title(report));
    if (core->info->model_title && core->info->n_quantities > 0)
        g_ptr_array_add(parts, td_model_phrase(core->info));
    if (report->method)
        g_ptr_array_add(parts, g_strdup(report->method));
    if (report->filters)
        g_ptr_array_add(parts, g_strconcat("only ", report->filters, NULL));
    if (core->total.samples > 0)
        g_ptr_array_add(parts, g_strdup(td_count_of(core->total.samples, "sample").text));
    g_ptr_array_add(parts, NULL);
    return g_strjoinv(separator, (GStrv)parts->pdata);
}

const char *td_share_heading(const TdCore *core) {
    return td_weighs_time(core->info) ? "Time %" : "Share %";
}

const char *td_unit_name(TdUnit unit) {
    static const char *const names[] = {
        [TD_UNIT_SLOTS] = "slots",     [TD_UNIT_CYCLES] = "cycles", [TD_UNIT_UOPS] = "uops",
        [TD_UNIT_PERCENT] = "percent", [TD_UNIT_RATIO] = "ratio",   [TD_UNIT_COUNT] = "count",
    };
    return names[unit];
}

const char *td_row_number_name(TdDimension by) {
    static const char *const names[TD_N_DIMENSIONS] = {[TD_BY_PROCESS] = "pid",
                                                       [TD_BY_THREAD] = "tid",
                                                       [TD_BY_CPU] = "cpu",
                                                       [TD_BY_LINE] = "line"};
    return names[by];
}

char *td_address_text(const TdRow *row) {
    return row->label && row->label->offset ? g_strdup(td_hex(row->label->offset).text) : NULL;
}

TdNumber td_vector_bits(const TdMix *mix) {
    return td_fixed(mix->vector_bits > TD_VECTOR_SCALABLE ? (double)mix->vector_bits : NAN, 0);
}
