/* A run is the list of events of one recording. Recordings of the same run add up. Other runs stay
 * apart, even where they share an event, because a count means something only beside the cycles
 * that were counted with it. */
#include "base/error.h"
#include "profile/store/merge_parts.h"
#include "profile/store/store.h"

#include <string.h>

typedef struct {
    const TdEvent *events;
    uint32_t first; /* its index in its profile */
    uint32_t n_events;
} Run;

static Run run_at(const TdProfile *profile, uint32_t first) {
    Run run = {&profile->events[first], first, 0};
    while (first + run.n_events < profile->n_events && run.events[run.n_events].run == first)
        run.n_events++;
    return run;
}

#define FOR_EACH_RUN(run, profile)                                                                 \
    for (Run run = run_at(profile, 0); (run).n_events;                                             \
         (run) = run_at(profile, (run).first + (run).n_events))

static int compare_scopes(const TdEvent *a, const TdEvent *b) {
    return TD_COMPARE(a->exclude_user * 2 + a->exclude_kernel,
                      b->exclude_user * 2 + b->exclude_kernel);
}

/* By what they count, however they were spelled or sampled. */
static int compare_events(const TdEvent *a, const TdEvent *b) {
    int order = 0;
    if ((order = TD_COMPARE(a->kind, b->kind)) || (order = compare_scopes(a, b)))
        return order;
    if (a->kind == TD_EVENT_TRACEPOINT || a->kind == TD_EVENT_NAME_ONLY)
        return strcmp(a->name, b->name);
    if ((order = TD_COMPARE(a->config, b->config)) ||
        (order = TD_COMPARE(a->config1, b->config1)) ||
        (order = TD_COMPARE(a->memory.threshold, b->memory.threshold)))
        return order;
    return a->kind == TD_EVENT_SOFTWARE ? 0 : g_strcmp0(a->pmu, b->pmu);
}

/* Equal runs must keep the same sums, and memory samples have no pairs. */
static int compare_runs(const void *left, const void *right) {
    const Run *a = left, *b = right;
    for (uint32_t i = 0; i < MIN(a->n_events, b->n_events); i++) {
        const TdEvent *x = &a->events[i], *y = &b->events[i];
        int order = 0;
        if ((order = compare_events(x, y)) || (order = TD_COMPARE(x->method, y->method)) ||
            (order = TD_COMPARE(td_event_samples_memory(x), td_event_samples_memory(y))) ||
            (order = TD_COMPARE(x->group - a->first, y->group - b->first)))
            return order;
    }
    return TD_COMPARE(a->n_events, b->n_events);
}

/* The event that shows how a run measures time: one of the hardware's, or else the leading one. */
static const TdEvent *clock_of(const Run *run) {
    const TdEvent *clock = run->events;
    for (const TdEvent *event = clock; event < run->events + run->n_events; event++)
        if (td_is_bookkeeping(clock) ||
            (td_event_is_hardware(event) && !td_event_is_hardware(clock)))
            clock = event;
    return clock;
}

static bool check_runs(const Run *a, const Run *b, GError **error) {
    const TdEvent *x = clock_of(a), *y = clock_of(b);
    if ((x->method == TD_METHOD_COUNTING) != (y->method == TD_METHOD_COUNTING))
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "one recording holds counts from perf stat and another holds samples");
    if (compare_scopes(x, y) != 0)
        return td_fail(
            error, TD_ERROR_UNSUPPORTED,
            "the recordings differ in whether kernel or user code was counted (%s and %s)", x->name,
            y->name);
    if (!(td_event_is_hardware(x) && td_event_is_hardware(y)) && compare_events(x, y) != 0)
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "the recordings measure time with different events (%s and %s)", x->name,
                       y->name);
    return true;
}

static void append_run(GArray *events, const Run *run) {
    uint32_t first = events->len;
    for (uint32_t i = 0; i < run->n_events; i++) {
        TdEvent event = run->events[i];
        event.group += first - run->first;
        event.run = first;
        g_array_append_val(events, event);
    }
}

GArray *td_events_unite(const TdProfile *a, const TdProfile *b, GError **error) {
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(Run));
    FOR_EACH_RUN(run, a) {
        g_array_append_val(runs, run);
    }
    FOR_EACH_RUN(run, b) {
        g_array_append_val(runs, run);
    }
    g_array_sort(runs, compare_runs);

    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(TdEvent));
    for (size_t i = 0; i < runs->len; i++) {
        const Run *run = &g_array_index(runs, Run, i);
        if (i > 0 && !check_runs(run - 1, run, error))
            return NULL;
        if (i == 0 || compare_runs(run - 1, run) != 0)
            append_run(events, run);
    }
    if (events->len > TD_STORE_MOST_EVENTS) {
        g_set_error(error, TD_ERROR, TD_ERROR_LIMIT,
                    "the recordings together pass the limit of %d events", TD_STORE_MOST_EVENTS);
        return NULL;
    }
    return g_steal_pointer(&events);
}

uint32_t *td_events_map(const TdProfile *into, const TdProfile *from) {
    uint32_t *map = g_new0(uint32_t, from->n_events);
    FOR_EACH_RUN(run, from) {
        FOR_EACH_RUN(home, into) {
            if (compare_runs(&run, &home) != 0)
                continue;
            for (uint32_t i = 0; i < run.n_events; i++)
                map[run.first + i] = home.first + i;
        }
    }
    return map;
}

void td_event_merge(TdEvent *into, const TdEvent *from) {
    td_text_merge(&into->name, from->name);
    td_text_merge(&into->pmu, from->pmu);
    into->config = MIN(into->config, from->config); /* a tracepoint's differs from boot to boot */
    into->inherit = into->inherit && from->inherit;
    into->memory.addresses |= from->memory.addresses;
    into->memory.sources |= from->memory.sources;
    into->memory.kind = MAX(into->memory.kind, from->memory.kind);
    into->memory.latencies |= from->memory.latencies;
    if (from->by_frequency == into->by_frequency) {
        into->period = MAX(into->period, from->period);
    } else if (from->by_frequency) {
        into->by_frequency = true;
        into->period = from->period;
    }
}
