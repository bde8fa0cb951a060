/* What was recorded, where and how. */
#include "base/clock.h"
#include "render/common/rows.h"
#include "render/common/wording.h"
#include "render/methods/topics.h"

static const char *describe_cpu(TdProse *prose, const TdSubject *subject) {
    const TdMachine *machine = subject->setup.machine;
    g_autoptr(GPtrArray) details = g_ptr_array_new();
    if (machine->cpu_name && machine->cpuid)
        td_add_phrase(details, td_phrase(prose, "CPUID %s", td_words(prose, machine->cpuid)));
    if (machine->cpus)
        td_add_phrase(details, td_words(prose, td_count_of(machine->cpus, "logical CPU").text));
    if (machine->smt != TD_SMT_UNKNOWN)
        td_add_phrase(details, machine->smt == TD_SMT_ON ? "SMT on" : "SMT off");
    g_autofree char *title = td_cpu_title(subject->report);
    if (!title)
        return NULL;
    g_ptr_array_add(details, NULL);
    g_autofree char *joined = g_strjoinv(", ", (GStrv)details->pdata);
    return *joined ? td_phrase(prose, "%s (%s)", td_words(prose, title), joined)
                   : td_words(prose, title);
}

void td_say_machine(TdProse *prose, const TdSubject *subject) {
    const TdMachine *machine = subject->setup.machine;
    const char *cpu = describe_cpu(prose, subject), *release = machine->kernel_release;
    const char *kernel =
        release ? td_phrase(prose, " under Linux %s", td_words(prose, release)) : "";
    const char *where = td_phrase(prose, "%s%s%s", cpu ? " on " : "", cpu ? cpu : "", kernel);
    const char *version = machine->perf_version;
    const char *command = subject->setup.counting ? "stat" : "record";
    if (machine->simulated)
        td_say(prose,
               "The counts are \\emph{simulated}, and were not measured on hardware; they imitate "
               "\\texttt{perf %s}%s.",
               command, where);
    else
        td_say(prose, "The data were collected with \\texttt{perf %s}%s%s.", command,
               version && *version ? td_phrase(prose, " (version %s)", td_words(prose, version))
                                   : "",
               where);
    if (!cpu || !release)
        td_say(prose, "%% To add by hand: %s, which the input does not name.",
               cpu       ? "the kernel"
               : release ? "the CPU"
                         : "the CPU and the kernel");
}

/* A merge keeps only the largest of its recordings' periods. */
static const char *describe_period(TdProse *prose, const TdEvent *event, bool merged) {
    if (event->by_frequency)
        return td_phrase(prose, "at %s%s~Hz", merged ? "up to " : "",
                         td_grouped(event->period).text);
    if (event->period <= 1)
        return event->period ? "at every occurrence" : "at a period that was not stored";
    return td_phrase(prose, "with a period of %s%s%s", merged ? "up to " : "",
                     td_grouped(event->period).text, td_is_clock(event->name) ? "~ns" : "");
}

static bool same_period(const TdEvent *a, const TdEvent *b) {
    return a->period == b->period && a->by_frequency == b->by_frequency &&
           (a->by_frequency || td_is_clock(a->name) == td_is_clock(b->name));
}

/* "a and b at 4,000 Hz; c with a period of 1,000", of the `chosen` events. */
static const char *list_by_period(TdProse *prose, const TdSetup *setup, GArray *chosen) {
    const TdEvent *events = setup->events;
    g_autoptr(GString) list = g_string_new(NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    while (chosen->len > 0) {
        const TdEvent *first = &events[g_array_index(chosen, size_t, 0)];
        guint left = 0;
        for (guint i = 0; i < chosen->len; i++) {
            size_t index = g_array_index(chosen, size_t, i);
            if (same_period(first, &events[index]))
                td_add_phrase(names, td_typed(prose, events[index].name));
            else
                g_array_index(chosen, size_t, left++) = index;
        }
        g_array_set_size(chosen, left);
        g_string_append_printf(list, "%s%s %s", list->len ? "; " : "", td_listed(prose, names),
                               describe_period(prose, first, setup->recordings > 1));
    }
    return td_phrase(prose, "%s", list->str);
}

static void say_group(TdProse *prose, const TdSubject *subject, size_t leader) {
    const TdEvent *events = subject->setup.events;
    g_autoptr(GArray) sampling = g_array_new(false, false, sizeof(size_t));
    g_autoptr(GPtrArray) read = g_ptr_array_new();
    for (size_t i = leader; i < subject->report->n_events; i++) {
        if (events[i].group != leader || !subject->report->events[i].shown)
            continue;
        if (events[i].period)
            g_array_append_val(sampling, i);
        else
            td_add_phrase(read, td_typed(prose, events[i].name));
    }
    if (sampling->len == 0 && read->len == 0)
        return;
    const char *others = read->len ? td_listed(prose, read) : "its count";
    if (sampling->len == 0)
        td_say(prose, "A group of %s was read at each sample.", others);
    else
        td_say(prose, "A group was sampled on %s, and each sample read %s.",
               list_by_period(prose, &subject->setup, sampling), others);
}

void td_say_events(TdProse *prose, const TdSubject *subject) {
    const TdEvent *events = subject->setup.events;
    g_autoptr(GArray) apart = g_array_new(false, false, sizeof(size_t));
    g_autoptr(GPtrArray) counted = g_ptr_array_new();
    for (size_t i = 0; i < subject->report->n_events; i++) {
        if (events[i].method == TD_METHOD_LEADER && events[i].group == i)
            say_group(prose, subject, i);
        if (!subject->report->events[i].shown)
            continue;
        if (events[i].method == TD_METHOD_EVENTS)
            g_array_append_val(apart, i);
        if (events[i].method == TD_METHOD_COUNTING)
            td_add_phrase(counted, td_typed(prose, events[i].name));
    }
    const char *start =
        apart->len > 1 ? "Each of these events was sampled on its own:" : "We sampled";
    if (apart->len > 0)
        td_say(prose, "%s %s.", start, list_by_period(prose, &subject->setup, apart));
    if (counted->len > 0)
        td_say(prose, "We counted %s, without sampling.", td_listed(prose, counted));
    if (subject->setup.scaled)
        td_say(prose, "Events that ran for part of the time were scaled up by perf.");
}

void td_say_scope(TdProse *prose, const TdSubject *subject) {
    const TdMachine *machine = subject->setup.machine;
    size_t n_events = 0, without_kernel = 0, without_user = 0;
    for (size_t i = 0; i < subject->report->n_events; i++) {
        bool shown = subject->report->events[i].shown;
        n_events += shown;
        without_kernel += shown && subject->setup.events[i].exclude_kernel;
        without_user += shown && subject->setup.events[i].exclude_user;
    }
    if (n_events > 0 && (without_kernel == n_events || without_user == n_events))
        td_say(prose, "Only %s code was counted.", without_kernel == n_events ? "user" : "kernel");
    else if (without_kernel + without_user > 0)
        td_say(prose, "Some of the events counted only user code or only the kernel.");
    else if (!subject->setup.counting)
        td_say(prose, "Both user and kernel code were counted.");
    if (machine->system_wide)
        td_say(prose, "The counters followed CPUs, and so all tasks that ran on them.");
    else if (machine->attached)
        td_say(prose, "The counters were attached to tasks that were already running.");
}

void td_say_size(TdProse *prose, const TdSubject *subject) {
    const TdReport *report = subject->report;
    const TdParallel *parallel = &report->parallel;
    size_t recordings = subject->setup.recordings;
    if (subject->repeats > 1)
        td_say(prose, "The counts of %zu repeats were pooled%s, and times are their mean.",
               subject->repeats,
               recordings > subject->repeats ? td_phrase(prose, " (%zu recordings)", recordings)
                                             : "");
    else if (recordings > 1)
        td_say(prose, "The counts of %zu recordings%s were added up before any ratio was taken.",
               recordings,
               td_is_parallel(parallel) && parallel->processes == recordings
                   ? ", one for each rank,"
                   : "");
    if (recordings > 1 && !subject->setup.counting)
        td_say(prose, "%% To check: the versions above are those of one recording, and \"up to\" "
                      "can go if all had the same periods.");
    const char *workers =
        td_is_parallel(parallel)
            ? td_phrase(prose, " of %zu workers in %zu process%s", parallel->workers,
                        parallel->processes, parallel->processes == 1 ? "" : "es")
            : "";
    const char *elapsed = td_words(prose, td_duration(parallel->elapsed).text);
    if (!subject->setup.counting)
        td_say(prose, "The results rest on %s%s%s.",
               td_count_of(report->kept_samples, "sample").text, workers,
               parallel->elapsed > 0 ? td_phrase(prose, ", and the elapsed time was %s", elapsed)
                                     : "");
    if (td_excludes_much(report))
        td_say(prose,
               "Ratios leave out %s\\%% of the time, in which the counts between two samples were "
               "disturbed.",
               td_fixed(report->excluded_share, 1).text);
}

void td_say_filters(TdProse *prose, const TdSubject *subject) {
    if (subject->setup.filters->mixed)
        td_say(prose, "The recordings were filtered, and not all in the same way.");
    else if (subject->report->filters)
        td_say(prose, "Only the %s that pass the filter %s were kept.",
               subject->setup.counting ? "counts" : "samples",
               td_typed(prose, subject->report->filters));
}

/* The notices that a reader of the paper needs too. */
void td_say_faults(TdProse *prose, const TdSubject *subject) {
    static const char *const faults[][2] = {
        {"truncated", "a recording was cut short"},
        {"threads-missing", "some threads or processes were not followed"},
        {"lost-samples", "the kernel dropped samples"},
        {"throttled", "the kernel throttled sampling"},
        {"trace-gaps", "the trace of samples has gaps"},
        {"multiplexed", "events took turns on the counters"},
        {"not-counted", "some events counted nothing"},
        {"short-tasks", "short tasks left part of their counts unsampled"},
        {"partial-topdown", "the events give only part of the first level"},
        {"uncorrected", "events that refine some formulas were not recorded"},
        {"smt", "a sibling hardware thread may have distorted the breakdown"},
        {"assumed-revision", "the core's revision was assumed"},
        {"overcounted", "this CPU counts retried arithmetic again, so FLOPs are an upper bound"},
        {"out-of-range", "some counts give impossible percentages"},
        {"broken-stacks", "call stacks that end early make callers' shares too low"},
    };
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
        if (td_notices_have(subject->report->notices, faults[i][0]))
            td_add_phrase(found, faults[i][1]);
    if (found->len > 0)
        td_say(prose, "The results are limited in that %s.", td_listed(prose, found));
    if (td_notices_have(subject->report->notices, "idle"))
        td_say(prose, "Shares leave out the time of idle CPUs.");
}
