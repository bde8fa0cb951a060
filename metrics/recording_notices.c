#include "metrics/notices.h"

#include "base/clock.h"
#include "metrics/core.h"
#include "profile/gaps.h"

#include <inttypes.h>
#include <math.h>

/* In percent. Below these, nothing that a reader would act on changes. */
static const double least_switched_share = 5;
static const double least_unsampled_share = 5;
static const double most_running_when_multiplexed = 90;

/* Any run has a few copies of each counter, as its threads move among CPUs. */
enum {
    MANY_COPIES = 8
};

/* A sum of shares may fall short of 100 by rounding. */
static const double all_excluded = 100 - 1e-3;

static double percent(uint64_t part, uint64_t whole) {
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

static double flawed_share(const TdReport *report, const TdProfile *profile, TdFlaw flaw) {
    g_autofree uint64_t *counts = g_new(uint64_t, profile->n_events);
    for (size_t event = 0; event < profile->n_events; event++)
        counts[event] = profile->sums[event].flawed[flaw];
    uint64_t flawed = 0;
    uint64_t all = 0;
    for (const TdCore *core = report->cores; core < report->cores + report->n_cores; core++) {
        all += core->total.weight;
        flawed += td_core_weigh(core->state, counts);
    }
    return percent(flawed, all);
}

/* A sentence on the windows with `flaw`, to follow another; empty if they hardly count. */
static char *left_out(const TdReport *report, const TdProfile *profile, TdFlaw flaw) {
    double share = flawed_share(report, profile, flaw);
    if (share < TD_LEAST_NOTICED_SHARE)
        return g_strdup("");
    if (!report->raw && report->excluded_share > all_excluded)
        return g_strdup(" No window is sound, so ratios can be far off.");
    return g_strdup_printf(" %.1f%% of the time %s.", share,
                           report->raw ? "distorts these raw ratios" : "is left out of ratios");
}

/* No model would help a recording of the clock, whose machine may well have no counters. */
static void notice_software_alone(TdReport *report, const TdProfile *profile) {
    static const char *const needless[] = {"no-topdown-events", "unknown-cpu", NULL};
    for (const TdEvent *event = profile->events; event < profile->events + profile->n_events;
         event++)
        if (event->kind != TD_EVENT_SOFTWARE && event->kind != TD_EVENT_TRACEPOINT)
            return;
    if (!td_notices_have(report->notices, "no-topdown-events"))
        return;
    td_notices_drop(report->notices, needless);
    td_notices_add(report->notices, "no-topdown-events",
                   "No hardware events were recorded, so there is no breakdown. tdreport check "
                   "tests a machine for them.");
}

/* True if there is nothing to show. */
static bool notice_emptiness(TdReport *report, const TdProfile *profile) {
    if (report->kept_samples || td_profile_is_counting(profile))
        return false;
    if (td_profile_idle_samples(profile))
        return true;
    td_notices_add(
        report->notices, "no-samples", "%s",
        report->samples
            ? "No sample passes the filters."
            : "The recording holds no samples. Record a longer run, or a smaller group.");
    return true;
}

static void notice_idle_cpus(TdReport *report, const TdProfile *profile) {
    const TdEventSums *clock = &profile->sums[0];
    double share = percent(clock->idle, clock->idle + clock->total);
    if (td_profile_idle_samples(profile) && share >= TD_LEAST_NOTICED_SHARE)
        td_notices_add(report->notices, "idle",
                       "The CPUs were idle for %.1f%% of the time. Shares are of the rest.", share)
            ->share = share;
}

static void notice_not_counted(TdReport *report, const GPtrArray *names,
                               const char *what_happened) {
    g_autofree char *list = td_brief_list(names, names->len);
    if (names->len)
        td_notices_add(report->notices, "not-counted", "%s %s. What needs %s is left out.", list,
                       what_happened, names->len == 1 ? "it" : "them");
}

static const char *pmu_of(const TdEvent *event) {
    return event->pmu ? event->pmu : "";
}

static void notice_unscheduled_events(TdReport *report, const TdProfile *profile,
                                      const TdEventState *states) {
    /* A core type that the program never ran on is no fault. */
    g_autoptr(GHashTable) pmus_in_use = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < profile->n_events; i++)
        if (states[i] != TD_NEVER_RAN || td_profile_is_counting(profile))
            g_hash_table_add(pmus_in_use, (char *)pmu_of(&profile->events[i]));
    g_autoptr(GPtrArray) absent = g_ptr_array_new();
    for (size_t i = 0; i < profile->n_events; i++)
        if (states[i] == TD_NEVER_RAN && report->events[i].shown &&
            g_hash_table_contains(pmus_in_use, pmu_of(&profile->events[i])))
            g_ptr_array_add(absent, report->events[i].name);
    notice_not_counted(report, absent, "never ran: unsupported, or in too large a group");
}

static void notice_dead_events(TdReport *report) {
    g_autoptr(GPtrArray) dead = g_ptr_array_new();
    for (size_t core = 0; core < report->n_cores; core++)
        for (size_t i = 0; i < report->n_events; i++)
            if (report->cores[core].info->dead[i])
                g_ptr_array_add(dead, report->events[i].name);
    notice_not_counted(report, dead, "counted nothing, as in some virtual machines");
}

static bool measures_time(const TdReport *report, size_t event) {
    for (size_t core = 0; core < report->n_cores; core++)
        if (report->cores[core].info->weighs[event])
            return true;
    return td_is_clock(report->events[event].name);
}

static void notice_short_tasks(TdReport *report, const TdProfile *profile) {
    double worst = 0;
    size_t worst_event = 0;
    for (size_t event = 0; event < profile->n_events && !td_filters_any(&profile->filters);
         event++) {
        double unsampled = td_most_unsampled(profile, event);
        double share = 100 * unsampled / (unsampled + (double)profile->sums[event].total);
        /* A kind of core that the program never ran on has missed nothing. */
        bool ran = profile->sums[event].readings || !td_is_core_type(profile->events[event].pmu);
        if (profile->sums[event].copies >= MANY_COPIES && ran && share > worst &&
            measures_time(report, event)) {
            worst = share;
            worst_event = event;
        }
    }
    if (worst < least_unsampled_share)
        return;
    g_autofree char *name = td_brief_name(report->events[worst_event].name);
    td_notices_add(report->notices, "short-tasks",
                   "Up to %.0f%% of %s went unsampled as tasks ended or moved. Record with -a or a "
                   "shorter period.",
                   worst, name)
        ->share = worst;
}

static void notice_loss(TdReport *report, const TdProfile *profile) {
    uint64_t lost = profile->health[TD_HEALTH_LOST];
    double share = percent(lost, lost + report->samples);
    g_autofree char *windows = left_out(report, profile, TD_FLAW_LOSS);
    if (!lost || (share < TD_LEAST_NOTICED_SHARE && !*windows))
        return;
    g_autofree char *part =
        share < TD_LEAST_NOTICED_SHARE ? g_strdup("") : g_strdup_printf(" (%.1f%%)", share);
    td_notices_add(
        report->notices, "lost-samples",
        "The kernel dropped %" PRIu64
        " record%s%s, so shares may be off.%s Enlarge perf's buffer: tdreport record -X -m1024.",
        lost, lost == 1 ? "" : "s", part, windows)
        ->share = share;
}

static void notice_missing_data(TdReport *report, const TdProfile *profile) {
    const uint64_t *health = profile->health;
    if (health[TD_HEALTH_TRUNCATED] && profile->sources->len > 1)
        td_notices_add(report->notices, "truncated",
                       "%" PRIu64
                       " of the %u recordings %s cut short, so the report lacks some work.",
                       health[TD_HEALTH_TRUNCATED], profile->sources->len,
                       health[TD_HEALTH_TRUNCATED] == 1 ? "was" : "were");
    else if (health[TD_HEALTH_TRUNCATED])
        td_notices_add(report->notices, "truncated",
                       "The recording was cut short, so the report may lack the end of the run.");
    if (health[TD_HEALTH_TASKS_MISSED])
        td_notices_add(report->notices, "threads-missing",
                       "The :S group missed the work of %" PRIu64
                       " new thread%s. Record without :S, as tdreport record does.",
                       health[TD_HEALTH_TASKS_MISSED],
                       health[TD_HEALTH_TASKS_MISSED] == 1 ? " or process" : "s or processes");
    notice_loss(report, profile);
    if (health[TD_HEALTH_GUESSED_WAITS] && report->n_waits)
        td_notices_add(
            report->notices, "waits-estimated",
            "Some waits have no recorded end, so times blocked and preempted are upper bounds.");
}

static void notice_trace(TdReport *report, const uint64_t *health) {
    if (health[TD_HEALTH_TRACE_GAPS])
        td_notices_add(
            report->notices, "trace-gaps",
            "SPE's buffer was full or damaged in %" PRIu64
            " place%s, so samples are missing. Record with a larger buffer (perf's -m ,4096).",
            health[TD_HEALTH_TRACE_GAPS], health[TD_HEALTH_TRACE_GAPS] == 1 ? "" : "s");
    if (health[TD_HEALTH_TRACE_COLLISIONS])
        td_notices_add(report->notices, "trace-collisions",
                       "SPE skipped operations while it followed slow ones, so code near those has "
                       "too few samples. Record with a longer period.");
    double guessed = percent(health[TD_HEALTH_GUESSED_THREADS], report->samples);
    if (guessed >= TD_LEAST_NOTICED_SHARE)
        td_notices_add(report->notices, "threads-guessed",
                       "%.1f%% of the samples may have the wrong thread. Record as root, or with "
                       "--switch-events and no -k.",
                       guessed)
            ->share = guessed;
}

static void notice_throttling(TdReport *report, const TdProfile *profile) {
    const uint64_t *health = profile->health;
    double paused = percent(health[TD_HEALTH_PAUSED], health[TD_HEALTH_ACTIVE]);
    double share = fmax(paused, flawed_share(report, profile, TD_FLAW_THROTTLE));
    /* A pause of unknown length has no share. */
    if (share > 0 ? share < TD_LEAST_NOTICED_SHARE : !health[TD_HEALTH_THROTTLES])
        return;
    g_autofree char *effect =
        paused >= TD_LEAST_NOTICED_SHARE
            ? g_strdup_printf(" An event went uncounted for %.1f%% of its time.", paused)
            : left_out(report, profile, TD_FLAW_THROTTLE);
    td_notices_add(
        report->notices, "throttled",
        "The kernel paused sampling, so totals are too low.%s Record with a longer period.", effect)
        ->share = share;
}

static void notice_spoilt_windows(TdReport *report, const TdProfile *profile) {
    double switched = flawed_share(report, profile, TD_FLAW_SWITCH);
    if (switched >= least_switched_share) {
        g_autofree char *windows = left_out(report, profile, TD_FLAW_SWITCH);
        td_notices_add(report->notices, "task-switches",
                       "Counters ran on through task switches.%s Record without :S, or without -a.",
                       windows)
            ->share = switched;
    }
    uint64_t reset = 0;
    for (size_t event = 0; event < profile->n_events; event++)
        reset |= profile->sums[event].flawed[TD_FLAW_RESET];
    if (reset) {
        g_autofree char *windows = left_out(report, profile, TD_FLAW_RESET);
        td_notices_add(
            report->notices, "counter-reset",
            "A counter went backwards, so totals are too low.%s Did another tool use the counters?",
            windows);
    }
}

/* On a hybrid CPU a sampled group also stands still while the task is on the other kind of core, so
 * the groups of each kind that ran least are added up. */
static double running_share(const TdReport *report, const TdProfile *profile) {
    double sum = 0;
    double overall = 100;
    for (size_t core = 0; core < report->n_cores; core++) {
        double least = 100;
        for (size_t event = 0; event < profile->n_events; event++) {
            TdRunningTime time = profile->sums[event].time;
            if (report->cores[core].info->owns[event] && time.enabled &&
                profile->events[event].kind != TD_EVENT_SOFTWARE)
                least = MIN(least, percent(time.running, time.enabled));
        }
        sum += least;
        overall = MIN(overall, least);
    }
    return td_profile_is_counting(profile) ? overall : sum;
}

/* A group is scheduled whole, so its ratios are right for whatever part of the time it ran. */
static bool has_rival_groups(const TdReport *report, const TdProfile *profile) {
    for (size_t core = 0; core < report->n_cores; core++) {
        uint32_t last_run = TD_NONE;
        for (size_t series = 0; series < profile->n_series; series++) {
            uint32_t event = profile->series[series].first_event;
            if (!report->cores[core].info->owns[event] || !profile->sums[event].time.enabled)
                continue;
            if (profile->events[event].run == last_run)
                return true;
            last_run = profile->events[event].run;
        }
    }
    return false;
}

static void notice_multiplexing(TdReport *report, const TdProfile *profile) {
    double running = running_share(report, profile);
    bool timed = running < most_running_when_multiplexed &&
                 (td_profile_is_counting(profile) || has_rival_groups(report, profile));
    bool crowded = false;
    for (size_t core = 0; core < report->n_cores; core++)
        crowded |= report->cores[core].info->oversubscribed;
    if ((!timed && !crowded) || td_notices_have(report->notices, "multiplexed"))
        return;
    g_autofree char *part =
        timed ? g_strdup_printf(", some for only %.0f%% of the time", fmax(running, 1))
              : g_strdup("");
    td_notices_add(report->notices, "multiplexed",
                   "%s took turns on the counters%s, so a formula may mix different moments.",
                   td_profile_is_counting(profile) ? "Events" : "Groups", part)
        ->share = timed ? 100 - running : 0;
}

static void notice_scaling(TdReport *report, const TdProfile *profile) {
    double largest = 1;
    for (size_t core = 0; core < report->n_cores; core++)
        for (size_t event = 0; event < profile->n_events; event++)
            largest = fmax(largest, report->cores[core].state->weights[event]);
    if (largest > 1)
        td_notices_add(report->notices, "multiplexed",
                       "The counters measured only %.0f%% of the run. Times are scaled up; event "
                       "counts are not.",
                       fmax(100 / largest, 1))
            ->share = 100 - 100 / largest;
}

/* Loading has given each core type's events their own time as the time enabled. */
static void notice_core_types(TdReport *report, const TdProfile *profile) {
    if (!td_profile_is_counting(profile) || report->n_cores < 2)
        return;
    g_autoptr(GString) shares = g_string_new(NULL);
    for (size_t core = 0; core < report->n_cores; core++) {
        const TdBindingInfo *info = report->cores[core].info;
        double share = 100;
        for (size_t event = 0; event < profile->n_events; event++)
            if (info->owns[event] && profile->sums[event].readings)
                share = fmin(share, percent(profile->sums[event].time.enabled,
                                            profile->sums[event].readings * TD_NOMINAL_INTERVAL));
        if (share >= TD_LEAST_NOTICED_SHARE && share < 100)
            g_string_append_printf(shares, "%s%s %.1f%%", shares->len ? ", " : "", info->pmu,
                                   share);
    }
    if (shares->len)
        td_notices_add(
            report->notices, "core-types",
            "Counts are for the time on each kind of core (%s), without perf stat's scaling.",
            shares->str);
}

void td_add_recording_notices(TdReport *report, const TdProfile *profile,
                              const TdEventState *states) {
    for (TdFlaw flaw = 0; flaw < TD_N_FLAWS && !report->raw; flaw++)
        report->excluded_share += flawed_share(report, profile, flaw);
    notice_software_alone(report, profile);
    if (!notice_emptiness(report, profile))
        notice_unscheduled_events(report, profile, states);
    notice_idle_cpus(report, profile);
    notice_dead_events(report);
    notice_short_tasks(report, profile);
    notice_missing_data(report, profile);
    notice_throttling(report, profile);
    notice_trace(report, profile->health);
    notice_spoilt_windows(report, profile);
    notice_multiplexing(report, profile);
    notice_scaling(report, profile);
    notice_core_types(report, profile);
}
