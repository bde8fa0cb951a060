#include "reader/metadata/describe.h"

#include "base/error.h"
#include "reader/metadata/command_line.h"
#include "reader/metadata/event_names.h"
#include "reader/metadata/groups.h"
#include "reader/metadata/memory_events.h"
#include "reader/metadata/pmus.h"

/* Linux allows a command no more words than fit in a few MiB. */
#define MAX_COMMAND_WORDS (1U << 20)

/* NULL if the feature is absent or empty. */
static char *read_text(const TdMetadata *metadata, TdFeature feature) {
    TdCursor cursor = td_feature(metadata, feature);
    g_autofree char *text = td_take_string(&cursor);
    return *text ? g_strndup(text, MIN(strlen(text), TD_MAX_NAME_LENGTH)) : NULL;
}

/* x86 headers say GenuineIntel,6,143,8 where the map files say GenuineIntel-6-8F-8. */
static char *read_cpuid(const TdMetadata *metadata) {
    g_autofree char *cpuid = read_text(metadata, TD_FEATURE_CPUID);
    g_auto(GStrv) parts = g_strsplit(cpuid ? cpuid : "", ",", 0);
    uint64_t numbers[3];
    bool x86 = g_strv_length(parts) == 1 + G_N_ELEMENTS(numbers);
    for (size_t i = 0; x86 && i < G_N_ELEMENTS(numbers); i++)
        x86 = g_ascii_string_to_unsigned(parts[i + 1], 10, 0, UINT16_MAX, &numbers[i], NULL);
    if (!x86)
        return g_steal_pointer(&cpuid);
    return g_strdup_printf("%s-%u-%X-%X", parts[0], (unsigned)numbers[0], (unsigned)numbers[1],
                           (unsigned)numbers[2]);
}

/* The feature gives the CPUs that are available, then those online. */
static uint32_t read_cpus(const TdMetadata *metadata) {
    TdCursor cursor = td_feature(metadata, TD_FEATURE_NRCPUS);
    uint32_t available = td_take32(&cursor);
    uint32_t online = td_take32(&cursor);
    return online ? MIN(available, online) : available;
}

/* The topology lists the CPUs of each package, then those of each core: "0,64" or "0-1". */
static TdSmt read_smt(const TdMetadata *metadata) {
    TdCursor cursor = td_feature(metadata, TD_FEATURE_CPU_TOPOLOGY);
    for (uint32_t count = td_take32(&cursor); count && !cursor.overrun; count--)
        g_free(td_take_string(&cursor));
    TdSmt smt = TD_SMT_UNKNOWN;
    for (uint32_t count = td_take32(&cursor); count && !cursor.overrun; count--) {
        g_autofree char *siblings = td_take_string(&cursor);
        if (strpbrk(siblings, ",-"))
            return TD_SMT_ON;
        smt = TD_SMT_OFF;
    }
    return cursor.overrun ? TD_SMT_UNKNOWN : smt;
}

/* Each PMU has pairs of a capability and its value, and then its name. */
static uint32_t read_pipeline_slots(const TdMetadata *metadata) {
    TdCursor cursor = td_feature(metadata, TD_FEATURE_PMU_CAPS);
    uint64_t slots = 0;
    for (uint32_t pmus = td_take32(&cursor); pmus && !cursor.overrun; pmus--) {
        for (uint32_t count = td_take32(&cursor); count && !cursor.overrun; count--) {
            g_autofree char *name = td_take_string(&cursor);
            g_autofree char *text = td_take_string(&cursor);
            uint64_t value = g_str_equal(name, "slots") ? g_ascii_strtoull(text, NULL, 0) : 0;
            if (value && slots && value != slots)
                return 0; /* cores of several widths */
            slots = MAX(slots, value);
        }
        g_free(td_take_string(&cursor));
    }
    return slots <= UINT8_MAX ? slots : 0;
}

static TdMachine read_machine(const TdMetadata *metadata) {
    TdMachine machine = {
        .arch = read_text(metadata, TD_FEATURE_ARCH),
        .cpuid = read_cpuid(metadata),
        .cpu_name = read_text(metadata, TD_FEATURE_CPUDESC),
        .kernel_release = read_text(metadata, TD_FEATURE_OSRELEASE),
        .perf_version = read_text(metadata, TD_FEATURE_VERSION),
        .cpus = read_cpus(metadata),
        .pipeline_slots = read_pipeline_slots(metadata),
        .smt = read_smt(metadata),
    };
    machine.simulated =
        machine.perf_version && g_str_has_prefix(machine.perf_version, TD_SIMULATED_VERSION);
    return machine;
}

static char **read_command_line(const TdMetadata *metadata) {
    TdCursor cursor = td_feature(metadata, TD_FEATURE_CMDLINE);
    uint32_t count = td_take32(&cursor);
    if (count == 0 || count > MIN(MAX_COMMAND_WORDS, td_left(&cursor)))
        return NULL;
    g_auto(GStrv) words = g_new0(char *, count + 1);
    for (uint32_t i = 0; i < count; i++)
        words[i] = td_take_string(&cursor);
    return cursor.overrun ? NULL : g_steal_pointer(&words);
}

static void describe_command(const TdMetadata *metadata, TdRecordingInfo *info) {
    info->command_line = read_command_line(metadata);
    TdTarget target = td_parse_command_line(info->command_line, &info->workload);
    bool simpleperf_says =
        g_strcmp0(td_simpleperf_property(metadata, "system_wide_collection"), "true") == 0;
    info->machine.attached = target == TD_TARGET_TASKS;
    /* perf sched record and others add -a themselves, so that only the records show it. */
    info->machine.system_wide =
        target == TD_TARGET_CPUS || target == TD_TARGET_SOME_CPUS ||
        (target != TD_TARGET_TASKS && (metadata->any_task || simpleperf_says));
}

static void describe_events(const TdMetadata *metadata, TdRecordingInfo *info) {
    info->n_events = metadata->attrs->len;
    info->events = g_new0(TdEvent, info->n_events);
    td_find_groups(metadata, info->events);
    td_find_pmus(metadata, &info->machine, info->events);
    for (uint32_t i = 0; i < info->n_events; i++) {
        const TdAttr *attr = td_attr(metadata, i);
        TdEvent *event = &info->events[i];
        info->machine.branch_stacks |=
            (attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) != 0;
        event->config1 = attr->config1;
        event->period = attr->period;
        event->by_frequency = td_attr_has(attr, TD_ATTR_FREQ);
        event->inherit = td_attr_has(attr, TD_ATTR_INHERIT);
        event->exclude_user = td_attr_has(attr, TD_ATTR_EXCLUDE_USER);
        event->exclude_kernel = td_attr_has(attr, TD_ATTR_EXCLUDE_KERNEL);
        event->name = attr->name ? g_strdup(attr->name) : td_name_from_encoding(event, attr);
    }
    td_describe_memory(metadata, &info->machine, info->events);
}

/* At a set frequency, each event gets as many samples as the next, whatever it counted. Without
 * their periods, every ratio would come out as 1. */
static bool check_periods(const TdMetadata *metadata, const TdEvent *events, GError **error) {
    unsigned samplers = 0;
    const char *unweighted = NULL;
    for (uint32_t i = 0; i < metadata->attrs->len; i++) {
        const TdAttr *attr = td_attr(metadata, i);
        if (!td_attr_samples(attr) || events[i].method != TD_METHOD_EVENTS)
            continue;
        samplers++;
        if (events[i].by_frequency && !(attr->sample_type & PERF_SAMPLE_PERIOD))
            unweighted = events[i].name;
    }
    if (samplers > 1 && unweighted)
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "%s was sampled by frequency without periods, so it cannot be compared "
                       "with other events; record without --no-period, or with -c",
                       unweighted);
    return true;
}

bool td_describe(TdMetadata *metadata, const TdTracepoint *tracepoints, TdRecordingInfo *info,
                 GError **error) {
    if (!td_read_event_names(metadata, tracepoints, error))
        return false;
    info->machine = read_machine(metadata);
    describe_command(metadata, info);
    describe_events(metadata, info);
    return check_periods(metadata, info->events, error);
}
