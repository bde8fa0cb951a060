#include "metrics/counted.h"

#include <linux/perf_event.h>

bool td_is_bookkeeping(const TdEvent *event) {
    return event->kind == TD_EVENT_SOFTWARE && event->config == PERF_COUNT_SW_DUMMY;
}

/* A run, and one of its PMUs unless `pmu` is NULL. */
static uint64_t place_key(uint32_t run, const char *pmu) {
    return td_pair_key(run, pmu ? g_str_hash(pmu) : 0);
}

static bool stands_alone(const TdProfile *profile, size_t index) {
    return profile->events[index].group == index &&
           (index + 1 == profile->n_events || profile->events[index + 1].group != index);
}

/* An event that samples itself and has no samples is rare, not absent, if those beside it ran. */
bool *td_find_counted(const TdProfile *profile) {
    g_autofree bool *group_ran = g_new0(bool, profile->n_events);
    TdIndex places_that_ran = {0};
    for (size_t i = 0; i < profile->n_events; i++) {
        const TdEvent *event = &profile->events[i];
        if (profile->sums[i].readings) {
            group_ran[event->group] = true;
            td_index_set(&places_that_ran, place_key(event->run, event->pmu), 0);
            td_index_set(&places_that_ran, place_key(event->run, NULL), 0);
        }
    }
    /* With no samples at all, no event is more absent than another. */
    bool is_empty = places_that_ran.count == 0 && !td_profile_is_counting(profile);
    bool *counted = g_new(bool, profile->n_events + 1);
    for (size_t i = 0; i < profile->n_events; i++) {
        const TdEvent *event = &profile->events[i];
        bool needs_counter = event->kind != TD_EVENT_SOFTWARE && event->kind != TD_EVENT_TRACEPOINT;
        uint64_t place = place_key(event->run, needs_counter ? event->pmu : NULL);
        bool others_ran = stands_alone(profile, i)
                              ? td_index_get(&places_that_ran, place) != TD_NONE
                              : group_ran[event->group];
        counted[i] = is_empty || profile->sums[i].readings ||
                     (event->method == TD_METHOD_EVENTS && event->period &&
                      !td_is_bookkeeping(event) && others_ran);
    }
    td_index_clear(&places_that_ran);
    return counted;
}
