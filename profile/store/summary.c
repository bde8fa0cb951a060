/* The names of tables, columns and choices are in users' files, and never change. */
#include "profile/store/summary.h"

#include "profile/store/order.h"
#include "profile/store/source_tables.h"
#include "profile/store/store.h"

#include <string.h>

static const char *const SMT[] = {
    [TD_SMT_UNKNOWN] = "unknown", [TD_SMT_OFF] = "off", [TD_SMT_ON] = "on", NULL};

#define OF_RUN(name, kind, ...) TD_MEMBER(name, kind, TdProfile, __VA_ARGS__)
static const TdMember RUN_MEMBERS[] = {
    OF_RUN("architecture", TEXT, machine.arch, NULL),
    OF_RUN("cpuid", TEXT, machine.cpuid, NULL),
    OF_RUN("cpu name", TEXT, machine.cpu_name, NULL),
    OF_RUN("kernel", TEXT, machine.kernel_release, NULL),
    OF_RUN("perf", TEXT, machine.perf_version, NULL),
    OF_RUN("cpus", NUMBER, machine.cpus, NULL),
    OF_RUN("pipeline slots", NUMBER, machine.pipeline_slots, NULL),
    OF_RUN("smt", CHOICE, machine.smt, SMT),
    OF_RUN("system-wide", FLAG, machine.system_wide, NULL),
    OF_RUN("attached", FLAG, machine.attached, NULL),
    OF_RUN("simulated", FLAG, machine.simulated, NULL),
    OF_RUN("program", TEXT, program, NULL),
    OF_RUN("inline", FLAG, inlined, NULL),
    OF_RUN("loop frames", FLAG, loop_frames, NULL),
    OF_RUN("--comms", TEXT, filters.lists[TD_FILTER_COMMS], NULL),
    OF_RUN("--pid", TEXT, filters.lists[TD_FILTER_PIDS], NULL),
    OF_RUN("--tid", TEXT, filters.lists[TD_FILTER_TIDS], NULL),
    OF_RUN("--dsos", TEXT, filters.lists[TD_FILTER_DSOS], NULL),
    OF_RUN("--symbols", TEXT, filters.lists[TD_FILTER_SYMBOLS], NULL),
    OF_RUN("--cpu", TEXT, filters.lists[TD_FILTER_CPUS], NULL),
    OF_RUN("--time", TEXT, filters.lists[TD_FILTER_TIME], NULL),
    OF_RUN("filters choose frames", FLAG, filters.any_frame, NULL),
    OF_RUN("filters differ", FLAG, filters.mixed, NULL),
    OF_RUN("finest slice", NUMBER, slicing.finest, NULL),
    OF_RUN("slice doublings", NUMBER, slicing.doublings, NULL),
    OF_RUN("samples", NUMBER, health[TD_HEALTH_SAMPLES], NULL),
    OF_RUN("lost", NUMBER, health[TD_HEALTH_LOST], NULL),
    OF_RUN("throttles", NUMBER, health[TD_HEALTH_THROTTLES], NULL),
    OF_RUN("tasks missed", NUMBER, health[TD_HEALTH_TASKS_MISSED], NULL),
    OF_RUN("truncated", NUMBER, health[TD_HEALTH_TRUNCATED], NULL),
    OF_RUN("samples with stacks", NUMBER, health[TD_HEALTH_STACKS], NULL),
    OF_RUN("time active", NUMBER, health[TD_HEALTH_ACTIVE], NULL),
    OF_RUN("time paused", NUMBER, health[TD_HEALTH_PAUSED], NULL),
    OF_RUN("time spanned", NUMBER, health[TD_HEALTH_SPANNED], NULL),
    OF_RUN("time skipped", NUMBER, health[TD_HEALTH_SKIPPED], NULL),
    OF_RUN("guessed waits", NUMBER, health[TD_HEALTH_GUESSED_WAITS], NULL),
    OF_RUN("own rules", NUMBER, health[TD_HEALTH_OWN_RULES], NULL),
    OF_RUN("idle samples", NUMBER, health[TD_HEALTH_IDLE], NULL),
    OF_RUN("trace gaps", NUMBER, health[TD_HEALTH_TRACE_GAPS], NULL),
    OF_RUN("trace collisions", NUMBER, health[TD_HEALTH_TRACE_COLLISIONS], NULL),
    OF_RUN("guessed threads", NUMBER, health[TD_HEALTH_GUESSED_THREADS], NULL),
    OF_RUN("stacks checked", NUMBER, health[TD_HEALTH_STACKS_CHECKED], NULL),
    OF_RUN("stacks without pointers", NUMBER, health[TD_HEALTH_STACKS_WITHOUT_POINTERS], NULL),
    OF_RUN("stacks too deep", NUMBER, health[TD_HEALTH_STACKS_TOO_DEEP], NULL),
    OF_RUN("stacks past copy", NUMBER, health[TD_HEALTH_STACKS_PAST_COPY], NULL),
    OF_RUN("stacks without rules", NUMBER, health[TD_HEALTH_STACKS_WITHOUT_RULES], NULL),
    OF_RUN("stacks past branches", NUMBER, health[TD_HEALTH_STACKS_PAST_BRANCHES], NULL),
    OF_RUN("stacks with gaps", NUMBER, health[TD_HEALTH_STACKS_WITH_GAPS], NULL),
};
static const TdSchema RUN = {"run", sizeof(TdProfile), TD_MEMBERS(RUN_MEMBERS)};

static const char *const KINDS[] = {
    [TD_EVENT_HARDWARE] = "hardware",
    [TD_EVENT_CACHE] = "cache",
    [TD_EVENT_CORE] = "core",
    [TD_EVENT_SOFTWARE] = "software",
    [TD_EVENT_TRACEPOINT] = "tracepoint",
    [TD_EVENT_OTHER_PMU] = "other",
    [TD_EVENT_NAME_ONLY] = "name only",
    NULL,
};
static const char *const METHODS[] = {
    [TD_METHOD_EVENTS] = "events",
    [TD_METHOD_LEADER] = "leader",
    [TD_METHOD_COUNTING] = "counting",
    NULL,
};

#define OF_EVENT(name, kind, ...) TD_MEMBER(name, kind, TdEvent, __VA_ARGS__)
static const TdMember EVENT_MEMBERS[] = {
    OF_EVENT("name", TEXT, name, NULL),
    OF_EVENT("pmu", TEXT, pmu, NULL),
    OF_EVENT("kind", CHOICE, kind, KINDS),
    OF_EVENT("method", CHOICE, method, METHODS),
    OF_EVENT("config", NUMBER, config, NULL),
    OF_EVENT("config1", NUMBER, config1, NULL),
    OF_EVENT("period", NUMBER, period, NULL),
    OF_EVENT("group", NUMBER, group, NULL),
    OF_EVENT("run", NUMBER, run, NULL),
    OF_EVENT("addresses", FLAG, memory.addresses, NULL),
    OF_EVENT("data sources", FLAG, memory.sources, NULL),
    OF_EVENT("latencies", FLAG, memory.latencies, NULL),
    OF_EVENT("access", NUMBER, memory.kind, NULL),
    OF_EVENT("latency threshold", NUMBER, memory.threshold, NULL),
    OF_EVENT("frequency", FLAG, by_frequency, NULL),
    OF_EVENT("inherit", FLAG, inherit, NULL),
    OF_EVENT("exclude_user", FLAG, exclude_user, NULL),
    OF_EVENT("exclude_kernel", FLAG, exclude_kernel, NULL),
};
static const TdSchema EVENTS = {"events", sizeof(TdEvent), TD_MEMBERS(EVENT_MEMBERS)};

#define OF_SUMS(name, member) TD_MEMBER(name, NUMBER, TdEventSums, member, NULL)
static const TdMember SUM_MEMBERS[] = {
    OF_SUMS("total", total),
    OF_SUMS("idle", idle),
    OF_SUMS("enabled", time.enabled),
    OF_SUMS("running", time.running),
    OF_SUMS("readings", readings),
    OF_SUMS("exact", exact),
    OF_SUMS("copies", copies),
    OF_SUMS("unsound at start", flawed[TD_FLAW_START]),
    OF_SUMS("unsound by throttling", flawed[TD_FLAW_THROTTLE]),
    OF_SUMS("unsound by loss", flawed[TD_FLAW_LOSS]),
    OF_SUMS("unsound by reset", flawed[TD_FLAW_RESET]),
    OF_SUMS("unsound by switch", flawed[TD_FLAW_SWITCH]),
};
static const TdSchema SUMS = {"event sums", sizeof(TdEventSums), TD_MEMBERS(SUM_MEMBERS)};

// NOLINTBEGIN(bugprone-macro-parentheses): offsetof takes none
#define BY_ACTIVITY(Type, times)                                                                   \
    TD_MEMBER("useful", NUMBER, Type, times[TD_USEFUL], NULL),                                     \
        TD_MEMBER("openmp", NUMBER, Type, times[TD_IN_OPENMP], NULL),                              \
        TD_MEMBER("mpi", NUMBER, Type, times[TD_IN_MPI], NULL),                                    \
        TD_MEMBER("locks", NUMBER, Type, times[TD_IN_LOCKS], NULL)
// NOLINTEND(bugprone-macro-parentheses)

static const TdMember SOURCE_MEMBERS[] = {
    TD_MEMBER("identity", NUMBER, TdSource, identity, NULL),
    TD_MEMBER("name", TEXT, TdSource, name, NULL),
    TD_MEMBER("run", NUMBER, TdSource, run, NULL),
    TD_MEMBER("samples", NUMBER, TdSource, samples, NULL),
    TD_MEMBER("duration", NUMBER, TdSource, duration, NULL),
    TD_MEMBER("elapsed", NUMBER, TdSource, elapsed, NULL),
    BY_ACTIVITY(TdSource, cpu_time),
};
static const TdSchema SOURCES = {"recordings", sizeof(TdSource), TD_MEMBERS(SOURCE_MEMBERS)};

/* One event's sums in one recording. */
typedef struct {
    uint64_t place; /* the recording's index times the number of events, plus the event's */
    uint64_t total, sound, useful;
    TdRunningTime time;
    uint64_t overlap;
} Share;

static const TdMember SHARE_MEMBERS[] = {
    TD_MEMBER("place", STEP, Share, place, NULL),
    TD_MEMBER("total", NUMBER, Share, total, NULL),
    TD_MEMBER("sound", NUMBER, Share, sound, NULL),
    TD_MEMBER("useful", NUMBER, Share, useful, NULL),
    TD_MEMBER("enabled", NUMBER, Share, time.enabled, NULL),
    TD_MEMBER("running", NUMBER, Share, time.running, NULL),
    TD_MEMBER("overlap", NUMBER, Share, overlap, NULL),
};
static const TdSchema SHARES = {"recording sums", sizeof(Share), TD_MEMBERS(SHARE_MEMBERS)};

/* A record that begins with a label's number, and the label that is stored in its place. */
typedef struct {
    TdLabel label;
    union {
        uint32_t label;
        TdUnnamedBinary binary;
        TdThreadTimes times;
        TdWorker worker;
    } record;
} Labelled;
G_STATIC_ASSERT(offsetof(TdUnnamedBinary, label) + offsetof(TdThreadTimes, label) +
                    offsetof(TdWorker, label) ==
                0);

static const char *const STATUSES[] = {
    [TD_BINARY_OK] = "found",          [TD_BINARY_MISSING] = "missing",
    [TD_BINARY_MISMATCH] = "mismatch", [TD_BINARY_STRIPPED] = "stripped",
    [TD_BINARY_RESTRICTED] = "hidden", NULL,
};
static const TdMember UNNAMED_MEMBERS[] = {
    TD_MEMBER("dso", TEXT, Labelled, label.dso, NULL),
    TD_MEMBER("status", CHOICE, Labelled, record.binary.status, STATUSES),
};
static const TdSchema UNNAMED = {"unnamed binaries", sizeof(Labelled), TD_MEMBERS(UNNAMED_MEMBERS)};

static const TdMember WAIT_MEMBERS[] = {
    TD_MEMBER("comm", TEXT, Labelled, label.comm, NULL),
    TD_MEMBER("origin", STEP, Labelled, label.origin, NULL),
    TD_MEMBER("number", STEP, Labelled, label.number, NULL),
    TD_MEMBER("running", NUMBER, Labelled, record.times.running, NULL),
    TD_MEMBER("blocked", NUMBER, Labelled, record.times.blocked, NULL),
    TD_MEMBER("preempted", NUMBER, Labelled, record.times.preempted, NULL),
};
static const TdSchema WAITS = {"thread times", sizeof(Labelled), TD_MEMBERS(WAIT_MEMBERS)};

static const TdMember WORKER_MEMBERS[] = {
    TD_MEMBER("comm", TEXT, Labelled, label.comm, NULL),
    TD_MEMBER("origin", STEP, Labelled, label.origin, NULL),
    TD_MEMBER("number", STEP, Labelled, label.number, NULL),
    TD_MEMBER("process", STEP, Labelled, record.worker.process, NULL),
    TD_MEMBER("samples", NUMBER, Labelled, record.worker.samples, NULL),
    BY_ACTIVITY(Labelled, record.worker.time),
};
static const TdSchema WORKERS = {"workers", sizeof(Labelled), TD_MEMBERS(WORKER_MEMBERS)};

static void save_array(const TdSchema *schema, const GArray *records, TdTexts *texts,
                       GString *section) {
    td_records_save(schema, records->data, records->len, texts, section);
}

static void save_sources(const TdProfile *profile, TdTexts *texts, GString *section) {
    g_autoptr(GPtrArray) sorted = td_sorted_sources(profile);
    g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(TdSource));
    g_autoptr(GArray) shares = g_array_new(FALSE, FALSE, sizeof(Share));
    for (size_t i = 0; i < sorted->len; i++) {
        const TdSource *source = sorted->pdata[i];
        g_array_append_vals(sources, source, 1);
        for (size_t e = 0; e < profile->n_events; e++) {
            Share share = {shares->len,       source->totals[e], source->sound[e],
                           source->useful[e], source->times[e],  source->overlaps[e]};
            g_array_append_val(shares, share);
        }
    }
    save_array(&SOURCES, sources, texts, section);
    save_array(&SHARES, shares, texts, section);
}

static void save_labelled(const TdSchema *schema, const GArray *records, const TdLabels *labels,
                          TdTexts *texts, GString *section) {
    size_t size = g_array_get_element_size((GArray *)records);
    g_autoptr(GArray) rows = g_array_new(FALSE, TRUE, sizeof(Labelled));
    g_array_set_size(rows, records->len);
    for (size_t i = 0; i < records->len; i++) {
        Labelled *row = &g_array_index(rows, Labelled, i);
        memcpy(&row->record, records->data + i * size, size);
        row->label = *td_labels_get(labels, row->record.label);
    }
    g_array_sort(rows, (GCompareFunc)td_label_compare);
    save_array(schema, rows, texts, section);
}

void td_summary_save(const TdProfile *profile, TdTexts *texts, GString *section) {
    TdProfile run = *profile;
    if (!td_profile_has(profile, TD_BY_SLICE))
        run.slicing = (TdSlicing){0};
    td_records_save(&RUN, &run, 1, texts, section);
    td_records_save(&EVENTS, profile->events, profile->n_events, texts, section);
    td_records_save(&SUMS, profile->sums, profile->n_events, texts, section);
    save_sources(profile, texts, section);
    save_labelled(&UNNAMED, profile->unnamed, profile->labels, texts, section);
    save_labelled(&WAITS, profile->thread_times, profile->labels, texts, section);
    save_labelled(&WORKERS, profile->workers, profile->labels, texts, section);
    td_source_tables_save(profile->source_files, texts, section);
}

bool td_check_events(const TdEvent *events, size_t n_events, TdFields *section) {
    td_fields_expect(section, n_events > 0, "there are no events");
    td_fields_expect(section, n_events <= TD_STORE_MOST_EVENTS, "there are too many events");
    for (uint32_t i = 0; i < n_events && !section->fault; i++) {
        const TdEvent *event = &events[i];
        bool in_run = event->run == i || (i > 0 && event->run == events[i - 1].run);
        bool in_group = event->group >= event->run && event->group <= i &&
                        events[event->group].group == event->group;
        td_fields_expect(section, event->name != NULL, "a name is missing");
        td_fields_expect(section, in_run && in_group, "an event is outside its group or run");
    }
    return !section->fault;
}

static void load_sources(TdProfile *profile, const TdTexts *texts, TdFields *section) {
    g_autoptr(GArray) sources = td_records_load(&SOURCES, texts, section);
    g_autoptr(GArray) shares = td_records_load(&SHARES, texts, section);
    td_fields_expect(section, sources->len > 0 && shares->len == sources->len * profile->n_events,
                     "the recordings lack their sums");
    for (size_t i = 0; i < sources->len; i++) {
        const TdSource *stored = &g_array_index(sources, TdSource, i);
        if (!td_fields_expect(section, stored->name && stored->run < profile->n_events,
                              "a recording has no name or no events"))
            return;
        TdSource *source = td_profile_add_source(profile, stored->name);
        source->identity = stored->identity;
        source->run = profile->events[stored->run].run;
        source->samples = stored->samples;
        source->duration = stored->duration;
        source->elapsed = stored->elapsed;
        memcpy(source->cpu_time, stored->cpu_time, sizeof source->cpu_time);
        for (size_t e = 0; e < profile->n_events; e++) {
            const Share *share = &g_array_index(shares, Share, i * profile->n_events + e);
            source->totals[e] = share->total;
            source->sound[e] = share->sound;
            source->useful[e] = share->useful;
            source->times[e] = share->time;
            source->overlaps[e] = share->overlap;
        }
    }
}

static void load_labelled(const TdSchema *schema, GArray *records, TdLabels *labels,
                          const TdTexts *texts, TdFields *section) {
    g_autoptr(GArray) rows = td_records_load(schema, texts, section);
    for (size_t i = 0; i < rows->len; i++) {
        Labelled *row = &g_array_index(rows, Labelled, i);
        row->record.label = td_labels_intern(labels, &row->label);
        g_array_append_vals(records, &row->record, 1);
    }
}

TdProfile *td_summary_load(const TdTexts *texts, TdFields *section) {
    g_autoptr(GArray) runs = td_records_load(&RUN, texts, section);
    g_autoptr(GArray) events = td_records_load(&EVENTS, texts, section);
    g_autoptr(GArray) sums = td_records_load(&SUMS, texts, section);
    td_fields_expect(section, runs->len == 1 && sums->len == events->len, "a table is incomplete");
    if (!td_check_events((const TdEvent *)events->data, events->len, section))
        return NULL;

    const TdProfile *run = (const TdProfile *)runs->data;
    TdProfile *profile = td_profile_new(&run->machine, (const TdEvent *)events->data, events->len);
    profile->program = g_strdup(run->program);
    profile->inlined = run->inlined;
    profile->loop_frames = run->loop_frames;
    profile->slicing = run->slicing;
    td_fields_expect(section, run->slicing.doublings < 64, TD_OUT_OF_RANGE);
    td_filters_add(&profile->filters, &run->filters);
    memcpy(profile->health, run->health, sizeof run->health);
    memcpy(profile->sums, sums->data, profile->n_events * sizeof *profile->sums);
    load_sources(profile, texts, section);
    load_labelled(&UNNAMED, profile->unnamed, profile->labels, texts, section);
    load_labelled(&WAITS, profile->thread_times, profile->labels, texts, section);
    load_labelled(&WORKERS, profile->workers, profile->labels, texts, section);
    td_source_tables_load(profile->source_files, texts, section);
    return profile;
}
