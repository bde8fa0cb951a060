/* docs/formats.md lists the sections. */
#include "profile/store/format_1/format_1.h"

#include "profile/store/format_1/steps.h"
#include "profile/store/store.h"
#include "profile/store/summary.h"

#include <string.h>

/* The format holds these enumerations as numbers. */
G_STATIC_ASSERT(TD_EVENT_NAME_ONLY == 6 && TD_METHOD_COUNTING == 2 && TD_SMT_ON == 2 &&
                TD_FLAW_SWITCH == 4 && TD_HEALTH_GUESSED_WAITS == 8 && TD_BINARY_RESTRICTED == 4);

/* The list of health ends in two sums for perf stat's whole intervals. */
enum {
    N_INTERVALS = TD_HEALTH_GUESSED_WAITS + 1,
    INTERVAL_TIME,
    N_HEALTH
};

#define ANY_32_BITS ((uint64_t)UINT32_MAX + 1)

typedef struct {
    TdFields *fields; /* of the section being read */
    TdProfile *profile;
    const char *filters;
    uint64_t interval;
} Reader;

static bool get_flag(TdFields *fields) {
    return td_get_below(fields, 2);
}

static char *get_text(TdFields *fields) {
    return get_flag(fields) ? td_get_text(fields) : NULL;
}

static void get_all(TdFields *fields, uint64_t *values, size_t n) {
    for (size_t i = 0; i < n; i++)
        values[i] = td_get_number(fields);
}

/* Skips numbers past the first `n`, and leaves alone those that the file lacks. */
static void get_list(TdFields *fields, uint64_t *numbers, size_t n) {
    uint64_t held = td_get_number(fields);
    for (uint64_t i = 0; i < held && !fields->fault; i++) {
        uint64_t value = td_get_number(fields);
        if (i < n)
            numbers[i] = value;
    }
}

static char *get_name(TdFields *fields) {
    char *name = get_text(fields);
    td_fields_expect(fields, name != NULL, "a name is missing");
    return name;
}

static void get_machine(TdFields *fields, TdMachine *machine) {
    machine->arch = get_text(fields);
    machine->cpuid = get_text(fields);
    machine->cpu_name = get_text(fields);
    machine->kernel_release = get_text(fields);
    machine->perf_version = get_text(fields);
    machine->cpus = td_get_below(fields, ANY_32_BITS);
    machine->pipeline_slots = td_get_below(fields, ANY_32_BITS);
    machine->smt = td_get_below(fields, TD_SMT_ON + 1);
    machine->system_wide = get_flag(fields);
    machine->simulated = get_flag(fields);
}

static void get_event(TdFields *fields, TdEvent *event) {
    event->name = get_name(fields);
    event->pmu = get_text(fields);
    event->kind = td_get_below(fields, TD_EVENT_NAME_ONLY + 1);
    event->method = td_get_below(fields, TD_METHOD_COUNTING + 1);
    event->config = td_get_number(fields);
    event->config1 = td_get_number(fields);
    event->period = td_get_number(fields);
    event->group = td_get_below(fields, ANY_32_BITS);
    event->run = td_get_below(fields, ANY_32_BITS);
    event->by_frequency = get_flag(fields);
    event->inherit = get_flag(fields);
    event->exclude_user = get_flag(fields);
    event->exclude_kernel = get_flag(fields);
}

static void get_sums(TdFields *fields, TdEventSums *sums) {
    sums->total = td_get_number(fields);
    sums->time.enabled = td_get_number(fields);
    sums->time.running = td_get_number(fields);
    sums->readings = td_get_number(fields);
    get_list(fields, sums->flawed, TD_N_FLAWS);
}

static void read_summary(Reader *reader) {
    TdFields *fields = reader->fields;
    TdMachine machine = {0};
    get_machine(fields, &machine);
    uint32_t n_events = td_get_below(fields, TD_STORE_MOST_EVENTS + 1);
    g_autofree TdEvent *events = g_new0(TdEvent, n_events);
    for (uint32_t i = 0; i < n_events && !fields->fault; i++)
        get_event(fields, &events[i]);
    if (!td_check_events(events, n_events, fields))
        return;
    TdProfile *profile = reader->profile = td_profile_new(&machine, events, n_events);
    for (uint32_t i = 0; i < n_events; i++)
        get_sums(fields, &profile->sums[i]);
    profile->program = g_strdup(get_text(fields));
    reader->filters = get_text(fields);
    profile->inlined = get_flag(fields);
    uint64_t health[N_HEALTH] = {0};
    get_list(fields, health, N_HEALTH);
    memcpy(profile->health, health, N_INTERVALS * sizeof *health);
    if (health[N_INTERVALS])
        reader->interval = td_whole_milliseconds(health[INTERVAL_TIME] / health[N_INTERVALS]);
}

static void read_labels(Reader *reader) {
    TdFields *fields = reader->fields;
    for (uint32_t i = 0; td_fields_remain(fields); i++) {
        TdLabel label = {0};
        label.symbol = get_text(fields);
        label.unit = get_text(fields);
        label.dso = get_text(fields);
        label.file = get_text(fields);
        label.comm = get_text(fields);
        label.origin = td_get_number(fields);
        label.number = (int32_t)td_get_below(fields, ANY_32_BITS);
        td_fields_expect(fields, td_labels_intern(reader->profile->labels, &label) == i,
                         "a label occurs twice");
    }
}

static void read_sources(Reader *reader) {
    TdFields *fields = reader->fields;
    TdProfile *profile = reader->profile;
    do {
        TdSource *source = td_profile_add_source(profile, get_name(fields));
        source->run = profile->events[td_get_below(fields, profile->n_events)].run;
        source->samples = td_get_number(fields);
        source->duration = td_get_number(fields);
        get_all(fields, source->totals, profile->n_events);
        get_all(fields, source->sound, profile->n_events);
    } while (td_fields_remain(fields));
}

static uint32_t get_label(Reader *reader) {
    return td_get_below(reader->fields, td_labels_count(reader->profile->labels));
}

static void read_unnamed(Reader *reader) {
    while (td_fields_remain(reader->fields)) {
        TdUnnamedBinary binary = {.label = get_label(reader)};
        binary.status = td_get_below(reader->fields, TD_BINARY_RESTRICTED + 1);
        g_array_append_val(reader->profile->unnamed, binary);
    }
}

static void read_thread_times(Reader *reader) {
    while (td_fields_remain(reader->fields)) {
        TdThreadTimes times = {.label = get_label(reader)};
        times.running = td_get_number(reader->fields);
        times.blocked = td_get_number(reader->fields);
        times.preempted = td_get_number(reader->fields);
        g_array_append_val(reader->profile->thread_times, times);
    }
}

static void read_tallies(Reader *reader, TdContainer *container, const TdProfileParts *parts) {
    static const char *const sections[TD_N_DIMENSIONS] = {
        [TD_BY_STACK] = "7",   [TD_BY_FUNCTION] = "16", [TD_BY_DSO] = "17",  [TD_BY_PROCESS] = "18",
        [TD_BY_THREAD] = "19", [TD_BY_CPU] = "20",      [TD_BY_FILE] = "21", [TD_BY_LINE] = "22",
    };
    uint32_t n_labels = td_labels_count(reader->profile->labels);
    for (TdDimension by = 0; by < TD_N_DIMENSIONS; by++)
        if (sections[by] && td_parts_have(parts, td_rows_shape(by)) &&
            (by == TD_BY_FUNCTION || td_container_has(container, sections[by])))
            td_read_tally_1(reader->profile, td_rows_shape(by),
                            td_container_read(container, sections[by]));
    if (td_parts_have(parts, TD_TIMELINE_SHAPE) && td_container_has(container, "6"))
        td_read_timeline_1(reader->profile, n_labels, reader->interval,
                           td_container_read(container, "6"));
    td_complete_format_1(reader->profile, n_labels, reader->filters);
}

TdProfile *td_read_format_1(TdContainer *container, const TdProfileParts *parts) {
    static const struct {
        const char *name;
        void (*read)(Reader *);
    } sections[] = {{"1", read_summary},
                    {"2", read_labels},
                    {"3", read_sources},
                    {"4", read_unnamed},
                    {"5", read_thread_times}};
    Reader reader = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        reader.fields = td_container_read(container, sections[i].name);
        sections[i].read(&reader);
        if (reader.fields->fault || !reader.profile)
            return reader.profile;
    }
    TdProfileParts whole = td_parts_for(parts, reader.profile);
    read_tallies(&reader, container, &whole);
    return reader.profile;
}
