#include "metrics/weights.h"

#include "base/clock.h"
#include "base/notice.h"
#include "metrics/engine/encoding.h"

/* A group that ran for this fraction of the time was not multiplexed: running times are known only
 * up to each counter's last sample. */
static const double WHOLE_COVERAGE = 0.97;
/* For the same reason, groups that take turns in short tasks may seem to overlap somewhat. */
static const double LEAST_OVERLAP = 1.5;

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

/* How many groups were counting the time of `event` at once: over 1 if several groups have cycles,
 * and fit on the counters together. */
static double overlap(const TdProfile *profile, const TdBindingInfo *info, const TdSource *source,
                      const TdEvent *event) {
    double running = 0, enabled = 1;
    for (uint32_t i = 0; i < profile->n_events; i++) {
        const TdEvent *other = &profile->events[i];
        if (info->weighs[i] && other->method == TD_METHOD_LEADER && other->run == event->run &&
            td_event_scope(other) == td_event_scope(event)) {
            TdRunningTime time = time_of(profile, source, other->group);
            running += (double)time.running;
            enabled = MAX(enabled, (double)time.enabled);
        }
    }
    return running / enabled;
}

double *td_event_weights(const TdProfile *profile, const TdBindingInfo *info,
                         const TdSource *source) {
    g_autofree double *coverage = g_new0(double, profile->n_events); /* for each run */
    for (const TdSeries *series = profile->series; series < profile->series + profile->n_series;
         series++) {
        uint32_t event = series->first_event;
        TdRunningTime time = time_of(profile, source, event);
        /* perf stat has scaled its counts already. */
        if (series->method == TD_METHOD_LEADER && time.enabled &&
            covers_time(profile, info, series))
            coverage[profile->events[event].run] += (double)time.running / (double)time.enabled;
    }
    double *weights = g_new(double, profile->n_events);
    for (size_t event = 0; event < profile->n_events; event++) {
        double covered = coverage[profile->events[event].run];
        if (!(covered > 0 && covered < WHOLE_COVERAGE))
            covered = 1;
        double at_once = info->weighs[event] && profile->events[event].method == TD_METHOD_LEADER
                             ? overlap(profile, info, source, &profile->events[event])
                             : 0;
        weights[event] = info->weighs[event] / (at_once >= LEAST_OVERLAP ? at_once : covered);
    }
    return weights;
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

/* A clock that samples needs no frequency, and so is preferred to cycles. */
bool *td_find_time_events(const TdProfile *profile) {
    bool *found = g_new0(bool, profile->n_events + 1);
    for (size_t event = 0; event < profile->n_events; event++)
        if (td_is_clock(profile->events[event].name) && profile->events[event].period) {
            found[event] = true;
            return found;
        }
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
