/* The names of fields and choices are in users' files, and never change. */
#include "check/bundle.h"

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "metrics/engine/built_in.h"
#include "metrics/report.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

enum {
    FORMAT = 1,
    LARGEST_BUNDLE = 1 << 22,
    MOST_CORES = 8,
    MOST_EVENTS = 512,
};

static const char *const smt_names[] = {"unknown", "off", "on", NULL};
static const char *const kind_names[] = {[TD_EVENT_HARDWARE] = "hardware",
                                         [TD_EVENT_CACHE] = "cache",
                                         [TD_EVENT_CORE] = "core",
                                         [TD_EVENT_SOFTWARE] = "software",
                                         NULL};
static const char *const state_names[] = {"complete", "not counted", "not recorded", NULL};
static const char *const fault_names[TD_N_TRIALS + 1] = {"none", "refused", "unscheduled", "silent",
                                                         "unsampled"};

static json_t *text_json(const char *text) {
    g_autofree char *printable = text ? td_printable(text) : NULL;
    return printable ? json_string(printable) : json_null();
}

static json_t *count_json(uint64_t count) {
    return json_integer((json_int_t)MIN(count, INT64_MAX));
}

static json_t *seconds_json(const double *seconds) {
    json_t *list = json_array();
    for (size_t i = 0; i < TD_N_KERNELS; i++)
        json_array_append_new(list, json_real(seconds[i]));
    return list;
}

static json_t *event_json(const TdSeenEvent *seen) {
    const TdEvent *event = &seen->event;
    json_t *in_kernels = json_array();
    for (size_t i = 0; i < TD_N_KERNELS; i++)
        json_array_append_new(in_kernels, count_json(seen->in_kernels[i]));
    return json_pack("{so so ss so so si sb sb so so so so}", "name", text_json(event->name), "pmu",
                     text_json(event->pmu), "kind", kind_names[MIN(event->kind, TD_EVENT_SOFTWARE)],
                     "config", json_sprintf("0x%" PRIx64, event->config), "config1",
                     json_sprintf("0x%" PRIx64, event->config1), "group", (int)event->group,
                     "cycles", seen->is_cycles, "user_only", event->exclude_kernel, "period",
                     count_json(event->period), "sampled", count_json(seen->sampled), "counted",
                     count_json(seen->counted), "in_kernels", in_kernels);
}

static json_t *run_json(const TdCheckRun *run) {
    json_t *failed = json_array(), *events = json_array(), *withheld = json_array();
    for (size_t i = 0; i < run->failed->len; i++) {
        const TdFailedEvent *event = &g_array_index(run->failed, TdFailedEvent, i);
        json_array_append_new(failed, json_pack("{so ss}", "name", text_json(event->name), "fault",
                                                fault_names[event->fault]));
    }
    for (size_t i = 0; i < run->events->len; i++)
        json_array_append_new(events, event_json(td_seen_event(run, i)));
    for (size_t i = 0; i < TD_N_KERNELS; i++)
        json_array_append_new(withheld, json_string(td_quality_name(run->withheld[i])));
    return json_pack("{ss so so so so so so}", "state", state_names[run->state], "failed", failed,
                     "seconds", seconds_json(run->seconds), "withheld", withheld, "lost",
                     count_json(run->lost), "throttles", count_json(run->throttles), "events",
                     events);
}

static json_t *core_json(const TdCoreEvidence *core) {
    return json_pack("{so sb so s{so so so} s{so so}}", "pmu", text_json(core->pmu), "out_of_reach",
                     core->out_of_reach, "seconds", seconds_json(core->seconds), "skid", "samples",
                     count_json(core->skid.samples), "median", count_json(core->skid.median),
                     "ninth_decile", count_json(core->skid.ninth_decile), "methods",
                     td_run_names[0], run_json(&core->runs[0]), td_run_names[1],
                     run_json(&core->runs[1]));
}

void td_write_bundle(const TdEvidence *evidence, GString *out) {
    const TdMachine *machine = &evidence->machine;
    json_t *kernels = json_array(), *cores = json_array();
    for (size_t i = 0; i < TD_N_KERNELS; i++)
        json_array_append_new(kernels, json_string(td_kernels[i].name));
    for (size_t i = 0; i < evidence->cores->len; i++)
        json_array_append_new(cores, core_json(&g_array_index(evidence->cores, TdCoreEvidence, i)));
    g_autoptr(json_t) bundle = json_pack(
        "{si ss sb s{so so so so ss so} so so so}", "tdreport_check", FORMAT, "version", TD_VERSION,
        "simulated", machine->simulated, "machine", "arch", text_json(machine->arch), "cpuid",
        text_json(machine->cpuid), "linux", text_json(machine->kernel_release), "perf",
        text_json(machine->perf_version), "smt", smt_names[machine->smt], "pipeline_slots",
        count_json(machine->pipeline_slots), "model", text_json(evidence->model), "kernels",
        kernels, "cores", cores);
    char *text = json_dumps(bundle, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    g_string_append_printf(out, "%s\n", text);
    free(text);
}

/* After a fault, reading goes on with harmless values. Only the first fault is reported. */
typedef struct {
    const char *bad_field;
} Reader;

static bool require(Reader *reader, bool holds, const char *field) {
    if (!holds && !reader->bad_field)
        reader->bad_field = field;
    return holds;
}

static uint64_t as_count(Reader *reader, const json_t *value, const char *field) {
    bool valid = json_is_integer(value) && json_integer_value(value) >= 0;
    return require(reader, valid, field) ? (uint64_t)json_integer_value(value) : 0;
}

static uint64_t get_count(Reader *reader, const json_t *object, const char *field) {
    return as_count(reader, json_object_get(object, field), field);
}

static bool get_flag(Reader *reader, const json_t *object, const char *field) {
    const json_t *value = json_object_get(object, field);
    return require(reader, json_is_boolean(value), field) && json_is_true(value);
}

static char *get_text(Reader *reader, const json_t *object, const char *field, bool optional) {
    const json_t *value = json_object_get(object, field);
    if (optional && json_is_null(value))
        return NULL;
    return td_printable(require(reader, json_is_string(value), field) ? json_string_value(value)
                                                                      : "");
}

static uint64_t get_code(Reader *reader, const json_t *object, const char *field) {
    g_autofree char *text = get_text(reader, object, field, false);
    guint64 code = 0;
    require(reader,
            g_str_has_prefix(text, "0x") &&
                g_ascii_string_to_unsigned(text + 2, 16, 0, UINT64_MAX, &code, NULL),
            field);
    return code;
}

static unsigned get_choice(Reader *reader, const json_t *object, const char *field,
                           const char *const *names) {
    for (unsigned i = 0; names[i]; i++)
        if (g_strcmp0(json_string_value(json_object_get(object, field)), names[i]) == 0)
            return i;
    require(reader, false, field);
    return 0;
}

/* NULL, which has no items, unless its length is in range. */
static const json_t *get_list(Reader *reader, const json_t *object, const char *field, size_t least,
                              size_t most) {
    const json_t *list = json_object_get(object, field);
    size_t size = json_array_size(list);
    return require(reader, json_is_array(list) && size >= least && size <= most, field) ? list
                                                                                        : NULL;
}

static const json_t *get_for_kernel(Reader *reader, const json_t *object, const char *field,
                                    size_t kernel) {
    return json_array_get(get_list(reader, object, field, TD_N_KERNELS, TD_N_KERNELS), kernel);
}

static void read_seconds(Reader *reader, const json_t *object, double *seconds) {
    for (size_t i = 0; i < TD_N_KERNELS; i++) {
        const json_t *value = get_for_kernel(reader, object, "seconds", i);
        seconds[i] = json_number_value(value);
        require(reader, json_is_number(value) && seconds[i] >= 0, "seconds");
    }
}

static TdSeenEvent read_event(Reader *reader, const json_t *object, TdMethod method) {
    TdSeenEvent seen = {.event = {.method = method}};
    seen.event.name = get_text(reader, object, "name", false);
    seen.event.pmu = get_text(reader, object, "pmu", true);
    seen.event.kind = get_choice(reader, object, "kind", kind_names);
    seen.event.config = get_code(reader, object, "config");
    seen.event.config1 = get_code(reader, object, "config1");
    uint64_t group = get_count(reader, object, "group");
    seen.event.group = MIN(group, MOST_EVENTS);
    seen.event.period = get_count(reader, object, "period");
    seen.event.exclude_kernel = get_flag(reader, object, "user_only");
    seen.is_cycles = get_flag(reader, object, "cycles");
    seen.sampled = get_count(reader, object, "sampled");
    seen.counted = get_count(reader, object, "counted");
    for (size_t i = 0; i < TD_N_KERNELS; i++)
        seen.in_kernels[i] =
            as_count(reader, get_for_kernel(reader, object, "in_kernels", i), "in_kernels");
    return seen;
}

/* Each group stands together, begins with its leader and has one count of cycles. */
static void check_groups(Reader *reader, const TdCheckRun *run) {
    unsigned n_cycles = 0;
    for (size_t i = 0; i < run->events->len; i++) {
        const TdSeenEvent *seen = td_seen_event(run, i);
        uint32_t group = seen->event.group;
        require(reader, group == i || (i && group == td_seen_event(run, i - 1)->event.group),
                "group");
        n_cycles = (group == i ? 0 : n_cycles) + seen->is_cycles;
        if (i + 1 == run->events->len || td_seen_event(run, i + 1)->event.group != group)
            require(reader, n_cycles == 1, "cycles");
    }
}

static TdQuality read_quality(Reader *reader, const json_t *name) {
    for (TdQuality quality = 0; quality < TD_N_QUALITIES; quality++)
        if (g_strcmp0(json_string_value(name), td_quality_name(quality)) == 0)
            return quality;
    require(reader, false, "withheld");
    return TD_QUALITY_OK;
}

static void read_run(Reader *reader, const json_t *object, TdMethod method, TdCheckRun *run) {
    run->state = get_choice(reader, object, "state", state_names);
    run->lost = get_count(reader, object, "lost");
    run->throttles = get_count(reader, object, "throttles");
    read_seconds(reader, object, run->seconds);
    for (size_t i = 0; i < TD_N_KERNELS; i++)
        run->withheld[i] = read_quality(reader, get_for_kernel(reader, object, "withheld", i));
    const json_t *failed = get_list(reader, object, "failed", 0, MOST_EVENTS);
    for (size_t i = 0; i < json_array_size(failed); i++) {
        TdFailedEvent event = {.name = get_text(reader, json_array_get(failed, i), "name", false)};
        event.fault = 1 + get_choice(reader, json_array_get(failed, i), "fault", fault_names + 1);
        g_array_append_val(run->failed, event);
    }
    bool recorded = run->state != TD_RUN_NOT_RECORDED;
    const json_t *events = get_list(reader, object, "events", recorded, recorded ? MOST_EVENTS : 0);
    for (size_t i = 0; i < json_array_size(events); i++) {
        TdSeenEvent seen = read_event(reader, json_array_get(events, i), method);
        g_array_append_val(run->events, seen);
    }
    check_groups(reader, run);
}

static void read_core(Reader *reader, const json_t *object, TdEvidence *evidence) {
    g_autofree char *pmu = get_text(reader, object, "pmu", true);
    TdCoreEvidence *core = td_evidence_add_core(evidence, pmu);
    core->out_of_reach = get_flag(reader, object, "out_of_reach");
    read_seconds(reader, object, core->seconds);
    const json_t *skid = json_object_get(object, "skid");
    core->skid.samples = get_count(reader, skid, "samples");
    core->skid.median = get_count(reader, skid, "median");
    core->skid.ninth_decile = get_count(reader, skid, "ninth_decile");
    for (size_t i = 0; i < TD_N_RUNS; i++)
        read_run(reader, json_object_get(json_object_get(object, "methods"), td_run_names[i]),
                 i == TD_RUN_LEADER ? TD_METHOD_LEADER : TD_METHOD_EVENTS, &core->runs[i]);
}

static void read_evidence(Reader *reader, const json_t *bundle, TdEvidence *evidence) {
    TdMachine *machine = &evidence->machine;
    const json_t *described = json_object_get(bundle, "machine");
    machine->simulated = get_flag(reader, bundle, "simulated");
    machine->arch = get_text(reader, described, "arch", true);
    machine->cpuid = get_text(reader, described, "cpuid", true);
    machine->kernel_release = get_text(reader, described, "linux", true);
    machine->perf_version = get_text(reader, described, "perf", true);
    machine->smt = get_choice(reader, described, "smt", smt_names);
    machine->pipeline_slots = (uint32_t)get_count(reader, described, "pipeline_slots");
    /* Someone else's bundle must not make us open a file. */
    evidence->model = get_text(reader, bundle, "model", true);
    require(reader, !evidence->model || td_built_in_model(evidence->model), "model");
    for (size_t i = 0; i < TD_N_KERNELS; i++) {
        const char *name = json_string_value(get_for_kernel(reader, bundle, "kernels", i));
        require(reader, g_strcmp0(name, td_kernels[i].name) == 0, "kernels");
    }
    const json_t *cores = get_list(reader, bundle, "cores", 0, MOST_CORES);
    for (size_t i = 0; i < json_array_size(cores); i++)
        read_core(reader, json_array_get(cores, i), evidence);
}

TdEvidence *td_parse_bundle(const char *text, size_t length, GError **error) {
    size_t mark = td_byte_order_mark(text);
    json_error_t fault;
    g_autoptr(json_t) bundle = json_loadb(text + mark, length - mark, 0, &fault);
    const json_t *format = json_object_get(bundle, "tdreport_check");
    g_autoptr(TdEvidence) evidence = td_evidence_new();
    Reader reader = {0};
    read_evidence(&reader, bundle, evidence);
    if (!bundle)
        g_set_error(error, TD_ERROR, TD_ERROR_MALFORMED, "line %d: not JSON: %s", fault.line,
                    fault.text);
    else if (!json_is_integer(format))
        g_set_error(error, TD_ERROR, TD_ERROR_MALFORMED, "not a bundle of tdreport check");
    else if (json_integer_value(format) != FORMAT)
        g_set_error(error, TD_ERROR, TD_ERROR_UNSUPPORTED, "the bundle needs a newer tdreport");
    else if (reader.bad_field)
        g_set_error(error, TD_ERROR, TD_ERROR_MALFORMED, "\"%s\" is missing or not valid",
                    reader.bad_field);
    else
        return g_steal_pointer(&evidence);
    return NULL;
}

TdEvidence *td_read_bundle(const char *path, GError **error) {
    size_t length = 0;
    g_autofree char *text = td_read_regular(path, LARGEST_BUNDLE, &length, error);
    TdEvidence *evidence = text ? td_parse_bundle(text, length, error) : NULL;
    if (text && !evidence)
        g_prefix_error(error, "%s: ", path);
    return evidence;
}
