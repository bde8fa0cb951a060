#include "metrics/report.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "metrics/broken_stacks.h"
#include "metrics/counted.h"
#include "metrics/memory/steps.h"
#include "metrics/mix.h"
#include "metrics/notices.h"
#include "metrics/parallel/sleeps.h"
#include "metrics/ranks.h"
#include "metrics/rows.h"
#include "metrics/source_texts.h"
#include "metrics/weights.h"

struct TdReportState {
    GPtrArray *bindings;
    TdRowNames *names;
};

static char *printable_or_null(const char *bytes) {
    return bytes ? td_printable(bytes) : NULL;
}

static bool has_lines(const TdProfile *profile, const TdTally *tally) {
    for (uint32_t key = 1; key < td_tally_n_keys(tally); key++)
        if (td_labels_get(profile->labels, td_tally_label(tally, key))->file)
            return true;
    return false;
}

/* Rows of threads and the like hold their callees anyway, and without stacks there are none. */
static bool adds_callees(const TdProfile *profile, const TdReportOptions *options) {
    return options->children && td_profile_stacks(profile) &&
           td_dimensions[options->by].source == TD_FROM_CODE;
}

static bool check_parts(const TdProfile *profile, const TdReportOptions *options, GError **error) {
    TdDimension by = options->by;
    if (by == TD_BY_FUNCTION || by == TD_BY_TOTAL)
        return true;
    if (td_profile_is_counting(profile))
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "--by %s needs samples, and perf stat takes none; use perf record",
                       td_dimensions[by].name);
    if (by == TD_BY_CPU && !td_profile_rows(profile, by))
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "--by cpu needs each sample's CPU; record with --sample-cpu");
    if (by == TD_BY_DATA && !td_profile_rows(profile, by))
        return td_fail(
            error, TD_ERROR_UNSUPPORTED,
            "--by data needs samples with the address of their data; record with "
            "tdreport record --memory, perf mem record, or perf record -e page-faults -d");
    bool by_source = by == TD_BY_FILE || by == TD_BY_LINE;
    if (options->mix && td_dimensions[by].source == TD_FROM_SAMPLE &&
        !td_profile_tally(profile, td_locations_shape(by)))
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "a saved profile has no mix for each %s; use the recording",
                       td_dimensions[by].name);
    if (!td_profile_rows(profile, by) ||
        (by == TD_BY_LOOP && options->children && !profile->loop_frames) ||
        (by_source && adds_callees(profile, options) &&
         has_lines(profile, td_profile_rows(profile, by)) &&
         !has_lines(profile, td_profile_stacks(profile))))
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "the saved profile does not keep what --by %s%s needs; save it again from "
                       "the recording with the same options",
                       td_dimensions[by].name, options->children ? " --children" : "");
    return true;
}

/* `uses` borrows each name that is given out, and holds how often it was wanted. */
static char *unused_name(GHashTable *uses, const char *recorded) {
    g_autofree char *plain = td_printable(recorded);
    unsigned repeat = GPOINTER_TO_UINT(g_hash_table_lookup(uses, plain));
    char *name = g_strdup(plain);
    while (g_hash_table_contains(uses, name)) {
        g_free(name);
        name = g_strdup_printf("%s#%u", plain, ++repeat);
    }
    if (repeat)
        g_hash_table_insert(uses, plain, GUINT_TO_POINTER(repeat));
    g_hash_table_insert(uses, name, GUINT_TO_POINTER(1));
    return name;
}

static void name_events(TdReport *report, const TdProfile *profile) {
    report->n_events = profile->n_events;
    report->events = g_new(TdReportEvent, profile->n_events);
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < profile->n_events; i++) {
        char *name = unused_name(uses, profile->events[i].name);
        uint64_t idle = td_profile_idle_samples(profile) ? profile->sums[i].idle : 0;
        report->events[i] = (TdReportEvent){name, profile->sums[i].total + idle,
                                            !td_is_bookkeeping(&profile->events[i]),
                                            td_event_samples_memory(&profile->events[i])};
    }
}

static const char *describe_method(const TdProfile *profile, bool raw) {
    if (td_profile_is_counting(profile))
        return "counting";
    for (size_t i = 0; i < profile->n_series; i++)
        if (profile->series[i].method == TD_METHOD_LEADER)
            return raw ? "leader sampling, uncorrected" : "leader sampling, corrected for blending";
    size_t n_events = 0;
    bool by_timer = false;
    for (const TdEvent *event = profile->events; event < profile->events + profile->n_events;
         event++) {
        n_events += !td_is_bookkeeping(event);
        by_timer |= td_is_clock(event->name);
    }
    return n_events > 1 ? "each event sampled on its own"
           : by_timer   ? "timer samples"
                        : "one sampled event";
}

static void describe_run(TdReport *report, const TdProfile *profile) {
    const TdMachine *machine = &profile->machine;
    report->program = printable_or_null(profile->program);
    report->cpu = printable_or_null(machine->cpu_name ? machine->cpu_name : machine->cpuid);
    g_autofree char *filters = td_filters_describe(&profile->filters);
    report->filters = printable_or_null(filters);
    report->method = describe_method(profile, report->raw);
    report->simulated = machine->simulated;
    report->has_stacks = td_profile_stacks(profile) != NULL;
    report->samples = profile->health[TD_HEALTH_SAMPLES];
    for (size_t i = 0; i < profile->sources->len; i++)
        report->seconds = MAX(report->seconds,
                              1e-9 * (double)g_array_index(profile->sources, TdSource, i).duration);
}

static int by_falling_wait(const void *left, const void *right, void *labels) {
    const TdThreadTimes *a = left;
    const TdThreadTimes *b = right;
    int order = TD_COMPARE(b->blocked + b->preempted, a->blocked + a->preempted);
    return order
               ? order
               : td_label_compare(td_labels_get(labels, a->label), td_labels_get(labels, b->label));
}

static void list_waits(TdReport *report, const TdProfile *profile) {
    g_autoptr(GArray) sorted = g_array_copy(profile->thread_times);
    g_array_sort_with_data(sorted, by_falling_wait, profile->labels);
    report->n_waits = sorted->len;
    report->waits = g_new(TdThreadWait, sorted->len);
    for (size_t i = 0; i < sorted->len; i++) {
        const TdThreadTimes *times = &g_array_index(sorted, TdThreadTimes, i);
        TdRow named = {0};
        td_row_names_fill(report->state->names, TD_BY_THREAD,
                          td_labels_get(profile->labels, times->label), &named);
        report->waits[i] =
            (TdThreadWait){named.name, named.number, 1e-9 * (double)times->running,
                           1e-9 * (double)times->blocked, 1e-9 * (double)times->preempted};
    }
}

static void analyse_cores(TdReport *report, TdProfile *profile, const TdMachineCode *code) {
    g_autoptr(GArray) shifts =
        code ? td_shift_samples(profile, code->addresses, code->bodies, NULL, code->raw) : NULL;
    const GPtrArray *bindings = report->state->bindings;
    report->n_cores = bindings->len;
    report->cores = g_new0(TdCore, bindings->len);
    TdCore *busiest = report->cores;
    for (size_t i = 0; i < bindings->len; i++) {
        TdCore *core = &report->cores[i];
        td_core_init(core, profile, bindings->pdata[i], report->state->names, &report->parallel,
                     report->raw);
        td_core_list_rows(core, report->by, report->children);
        if (code)
            td_core_add_mix(core, report->by, code, shifts);
        core->ranks = td_core_make_ranks(core);
        report->kept_samples += core->total.samples;
        busiest = core->total.weight > busiest->total.weight ? core : busiest;
    }
    busiest->state->is_busiest = true;
}

static void notice_unknown_overlap(TdReport *report) {
    for (size_t core = 0; core < report->n_cores; core++)
        if (!report->cores[core].weight_known &&
            !td_notices_have(report->notices, "groups-overlap"))
            td_notices_add(report->notices, "groups-overlap",
                           "Nothing shows whether the groups took turns or ran at once, so total "
                           "cycles and FLOPs are not given. Record with a shorter period.");
}

TdReport *td_report_new(TdProfile *profile, const TdReportOptions *options, GError **error) {
    if (!check_parts(profile, options, error))
        return NULL;
    g_autofree TdEventState *states = td_event_states(profile);
    g_autoptr(GPtrArray) notices = td_notices_new();
    g_autofree TdEvent *events = td_events_for_rows(profile, options->by);
    GPtrArray *bindings = td_bind(&profile->machine, events, states, profile->n_events,
                                  &options->model, notices, error);
    if (!bindings)
        return NULL;

    TdReport *report = g_new0(TdReport, 1);
    report->state = g_new(TdReportState, 1);
    *report->state = (TdReportState){bindings, td_row_names_new(profile, options->renames)};
    report->notices = g_steal_pointer(&notices);
    report->by = options->by;
    report->children = adds_callees(profile, options);
    report->raw = options->raw;
    report->has_mix = options->mix != NULL;
    describe_run(report, profile);
    name_events(report, profile);
    list_waits(report, profile);
    report->sleeps = td_list_sleeps(profile, report->state->names);
    report->parallel =
        td_measure_parallel(profile, options->merges_are_jobs,
                            td_covers_run(profile, td_binding_info(bindings->pdata[0])));
    analyse_cores(report, profile, options->mix);
    td_add_code_notices(report, profile);
    td_add_recording_notices(report, profile, states);
    notice_unknown_overlap(report);
    td_add_row_notices(report, profile);
    td_add_memory_notices(report);
    if (report->children || options->shows_stacks)
        td_add_stack_notices(report, profile);
    if (options->sources) {
        report->sources = td_source_texts_new(profile, report->state->names);
        td_add_source_notice(report->sources, report->notices);
    }
    if (options->children && (!td_profile_stacks(profile) || !profile->health[TD_HEALTH_STACKS]))
        td_notices_add(report->notices, "no-call-stacks",
                       "%s call stacks, so rows cannot include their callees. Record with -g.",
                       profile->sources->len > 1 ? "Not every recording has" : "There are no");
    return report;
}

void td_report_free(TdReport *report) {
    for (size_t i = 0; i < report->n_cores; i++)
        td_core_deinit(&report->cores[i]);
    g_free(report->cores);
    g_clear_pointer(&report->sources, td_source_texts_free);
    for (size_t i = 0; i < report->n_events; i++)
        g_free(report->events[i].name);
    g_free(report->events);
    g_free(report->waits);
    g_array_unref(report->sleeps);
    g_free(report->program);
    g_free(report->cpu);
    g_free(report->filters);
    g_ptr_array_unref(report->notices);
    g_ptr_array_unref(report->state->bindings);
    td_row_names_free(report->state->names);
    g_free(report->state);
    g_free(report);
}
