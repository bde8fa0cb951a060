#include "metrics/weights.h"

#include "base/clock.h"
#include "base/notice.h"
#include "metrics/engine/encoding.h"
#include "profile/gaps.h"
#include "profile/parallel/tick_lengths.h"

#include <math.h>

/* A group that ran for this fraction of the time was not multiplexed: running times are known only
 * up to each counter's last sample. */
static const double WHOLE_COVERAGE = 0.97;
/* For the same reason, groups that take turns in short tasks may seem to overlap somewhat. Between
 * these sums of their running times, other evidence decides. */
static const double MOST_WITHOUT_OVERLAP = 1.05;
static const double LEAST_OVERLAP = 1.5;
/* How far from a whole number of turns noise may take a group's total. */
static const double TURNS_TOLERANCE = 0.3;

/* Whether the series' running time counts as time that was measured. That of another core type
 * does, since on a hybrid CPU this core's groups rightly stop while the task runs there. */
static bool covers_time(const TdProfile *profile, const TdBindingInfo *info,
                        const TdSeries *series) {
    for (uint32_t event = series->first_event; event < series->first_event + series->n_events;
         event++)
        if (info->weighs[event] ||
            (!info->owns[event] && td_event_is_hardware(&profile->events[event])))
            return true;
    return false;
}

static TdRunningTime time_of(const TdProfile *profile, const TdSource *source, uint32_t event) {
    return source ? source->times[event] : profile->sums[event].time;
}

/* For each event that begins a run: the parts of the time that its groups ran, added up. 0 without
 * running times. */
static double *find_coverage(const TdProfile *profile, const TdBindingInfo *info,
                             const TdSource *source) {
    double *coverage = g_new0(double, profile->n_events);
    for (const TdSeries *series = profile->series; series < profile->series + profile->n_series;
         series++) {
        uint32_t event = series->first_event;
        TdRunningTime time = time_of(profile, source, event);
        /* perf stat has scaled its counts already. */
        if (series->method == TD_METHOD_LEADER && time.enabled &&
            covers_time(profile, info, series))
            coverage[profile->events[event].run] += (double)time.running / (double)time.enabled;
    }
    return coverage;
}

/* What one recording has of the events that weigh and count the same cycles as a given one. */
typedef struct {
    size_t n_counted;
    double total;
    double running; /* their parts of the time, added up; NAN without running times */
} Rivals;

static bool is_rival(const TdProfile *profile, const TdBindingInfo *info, uint32_t other,
                     const TdEvent *event) {
    return info->weighs[other] && profile->events[other].run == event->run &&
           td_event_scope(&profile->events[other]) == td_event_scope(event);
}

static Rivals find_rivals(const TdProfile *profile, const TdBindingInfo *info,
                          const TdSource *source, const TdEvent *event) {
    Rivals rivals = {0};
    double enabled = 1;
    for (uint32_t i = 0; i < profile->n_events; i++) {
        const TdEvent *other = &profile->events[i];
        if (!source->totals[i] || !is_rival(profile, info, i, event))
            continue;
        TdRunningTime time = source->times[other->group];
        rivals.n_counted++;
        rivals.total += (double)source->totals[i];
        rivals.running +=
            other->method == TD_METHOD_LEADER && time.enabled ? (double)time.running : NAN;
        enabled = MAX(enabled, (double)time.enabled);
    }
    rivals.running /= enabled;
    return rivals;
}

/* Whether each group of the run that takes counters has one of the rivals of `event`. */
static bool rivals_fill_run(const TdProfile *profile, const TdBindingInfo *info,
                            const TdEvent *event) {
    g_autofree bool *has_rival = g_new0(bool, profile->n_events);
    for (uint32_t i = 0; i < profile->n_events; i++)
        has_rival[profile->events[i].group] |= is_rival(profile, info, i, event);
    for (uint32_t i = 0; i < profile->n_events; i++) {
        const TdEvent *other = &profile->events[i];
        if (info->owns[i] && other->run == event->run && td_event_is_hardware(other) &&
            !has_rival[other->group])
            return false;
    }
    return true;
}

/* What a filter keeps may be too little to show the turns, but it leaves the number of samples. */
static double unfiltered_total(const TdProfile *profile, const TdSource *source, uint32_t event) {
    return td_filters_any(&profile->filters)
               ? td_mean_period(profile, event) * (double)profile->sums[event].readings
               : (double)source->totals[event];
}

/* The kernel gives each group a turn at the head of its list, and adds those that follow until one
 * does not fit. So a group that displaces the one before it has one turn in each round, and the
 * others' totals show how many they had. NAN if there is no such group, or they do not show it. */
static double overlap_by_turns(const TdProfile *profile, const TdBindingInfo *info,
                               const TdSource *source, const TdEvent *event) {
    double displacers = 0, their_total = 0;
    for (uint32_t i = 0; i < profile->n_events; i++) {
        if (is_rival(profile, info, i, event) && info->displaces[profile->events[i].group]) {
            displacers++;
            their_total += unfiltered_total(profile, source, i);
        }
    }
    double counted = their_total, distinct = their_total;
    for (uint32_t i = 0; i < profile->n_events; i++) {
        if (!is_rival(profile, info, i, event) || info->displaces[profile->events[i].group])
            continue;
        double total = unfiltered_total(profile, source, i),
               turns = total * displacers / their_total;
        double whole = fmax(round(turns), 1);
        if (!(turns < 1 || fabs(turns - whole) <= TURNS_TOLERANCE))
            return NAN;
        counted += total;
        distinct += total / whole;
    }
    /* A further turn may have been shared with a group that has no cycles. */
    return counted == distinct || rivals_fill_run(profile, info, event) ? counted / distinct : NAN;
}

/* How many groups of one recording were counting the cycles of `event` at once; NAN if unknown. */
static double overlap_in(const TdProfile *profile, const TdBindingInfo *info,
                         const TdSource *source, uint32_t event, Rivals rivals) {
    if (rivals.n_counted < 2)
        return 1;
    double measured =
        source->overlaps[event] ? (double)source->overlaps[event] / TD_NO_OVERLAP : NAN;
    double running = rivals.running;
    /* The time enabled includes that on other kinds of core, so it shows only that none overlap. */
    if (info->is_one_of_several && !isnan(running)) {
        g_autofree double *coverage = find_coverage(profile, info, source);
        running = coverage[profile->events[event].run] <= MOST_WITHOUT_OVERLAP ? 1 : NAN;
    }
    if (isnan(measured))
        measured = info->never_overlap
                       ? 1
                       : overlap_by_turns(profile, info, source, &profile->events[event]);
    if (isnan(running))
        return measured;
    if (running >= LEAST_OVERLAP)
        return running;
    return running <= MOST_WITHOUT_OVERLAP || isnan(measured) ? 1 : measured;
}

/* The same for `only` or, if that is NULL, for all recordings together. */
static double overlap(const TdProfile *profile, const TdBindingInfo *info, const TdSource *only,
                      uint32_t event) {
    const TdSource *sources = only ? only : (const TdSource *)profile->sources->data;
    double counted = 0, distinct = 0;
    for (size_t i = 0; i < (only ? 1 : profile->sources->len); i++) {
        Rivals rivals = find_rivals(profile, info, &sources[i], &profile->events[event]);
        counted += rivals.total;
        distinct += rivals.total / overlap_in(profile, info, &sources[i], event, rivals);
    }
    return counted > 0 ? counted / distinct : 1;
}

double *td_event_weights(const TdProfile *profile, const TdBindingInfo *info,
                         const TdSource *source) {
    g_autofree double *coverage = find_coverage(profile, info, source);
    double *weights = g_new0(double, profile->n_events);
    for (uint32_t event = 0; event < profile->n_events; event++) {
        if (!info->weighs[event])
            continue;
        double covered = coverage[profile->events[event].run];
        if (!(covered > 0 && covered < WHOLE_COVERAGE))
            covered = 1;
        double at_once = overlap(profile, info, source, event);
        weights[event] = 1 / (at_once > 1 ? at_once : covered);
    }
    return weights;
}

bool td_overlap_is_known(const TdProfile *profile, const TdBindingInfo *info) {
    for (uint32_t event = 0; event < profile->n_events; event++)
        if (info->weighs[event] && isnan(overlap(profile, info, NULL, event)))
            return false;
    return true;
}

uint64_t td_weigh(const double *weights, const uint64_t *counts, size_t n_events) {
    uint64_t weight = 0;
    for (size_t event = 0; event < n_events; event++)
        weight += weights[event] == 1
                      ? counts[event]
                      : (uint64_t)MIN(weights[event] * (double)counts[event], 0x1p62);
    return weight;
}

bool td_weighs_time(const TdBindingInfo *info) {
    return g_str_has_prefix(info->weight_name, "cycles") || td_is_clock(info->weight_name) ||
           info->n_nodes > 0;
}

bool td_covers_run(const TdProfile *profile, const TdBindingInfo *info) {
    g_autofree double *weights = td_event_weights(profile, info, NULL);
    for (size_t event = 0; event < profile->n_events; event++)
        if (weights[event] > 1)
            return false;
    return true;
}

bool *td_find_time_events(const TdProfile *profile) {
    bool *found = g_new0(bool, profile->n_events + 1);
    bool has_hardware = false;
    for (size_t event = 0; event < profile->n_events; event++)
        has_hardware |= td_event_is_hardware(&profile->events[event]);
    /* Such a recording needs no model, which takes time to load. */
    if (!has_hardware && td_prefer_sampling_clock(profile, found))
        return found;
    g_autofree TdEventState *ran = g_new(TdEventState, profile->n_events + 1);
    for (size_t event = 0; event < profile->n_events; event++)
        ran[event] = TD_RAN;
    g_autoptr(GPtrArray) notices = td_notices_new();
    g_autoptr(GPtrArray) bindings = td_bind(&profile->machine, profile->events, ran,
                                            profile->n_events, &(TdModelChoice){0}, notices, NULL);
    for (size_t i = 0; bindings && i < bindings->len; i++) {
        const TdBindingInfo *info = td_binding_info(bindings->pdata[i]);
        for (size_t event = 0; td_weighs_time(info) && event < profile->n_events; event++)
            found[event] |= info->weighs[event];
    }
    return found;
}
