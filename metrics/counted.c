#include "metrics/counted.h"

#include "metrics/estimate/estimate.h"
#include "profile/parallel/sleeps.h"

/* So many samples in each copy of a counter show that it ran for long enough. */
enum {
    SAMPLES_PER_COPY = 3
};

/* A run, and one of its PMUs unless `pmu` is NULL. */
static uint64_t place_key(uint32_t run, const char *pmu) {
    return td_pair_key(run, pmu ? g_str_hash(pmu) : 0);
}

static bool stands_alone(const TdProfile *profile, size_t index) {
    return profile->events[index].group == index &&
           (index + 1 == profile->n_events || profile->events[index + 1].group != index);
}

/* An event that samples itself and has no samples is rare, not absent, if those beside it ran. */
static bool *find_counted(const TdProfile *profile) {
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
        uint64_t place = place_key(event->run, td_event_is_hardware(event) ? event->pmu : NULL);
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

/* Whether `other` shows that `event` had the time to count. An event that samples itself shows no
 * count until a whole period has passed in one copy of its counter, so it needs longer. */
static bool vouches_for(const TdProfile *profile, size_t other, size_t event) {
    const TdEvent *a = &profile->events[other], *b = &profile->events[event];
    const TdEventSums *sums = &profile->sums[other];
    bool together = a->group == b->group || (stands_alone(profile, event) && a->run == b->run &&
                                             g_strcmp0(a->pmu, b->pmu) == 0);
    return together && sums->total > 0 &&
           (b->method != TD_METHOD_EVENTS ||
            sums->readings >= MAX(TD_FEWEST_SAMPLES, SAMPLES_PER_COPY * sums->copies));
}

static bool is_silent(const TdProfile *profile, size_t event) {
    /* Filters leave the number of samples whole, and not the total. */
    const TdEventSums *sums = &profile->sums[event];
    if (profile->events[event].method == TD_METHOD_EVENTS ? sums->readings : sums->total)
        return false;
    for (size_t other = 0; other < profile->n_events; other++)
        if (vouches_for(profile, other, event))
            return true;
    return false;
}

/* If a switch spoils its window, the sound windows hold none. A leader's are all spoilt, and
 * estimates then use them. */
static bool spoils_its_windows(const TdProfile *profile, size_t event) {
    return td_counts_switches(&profile->events[event]) && profile->events[event].group != event &&
           profile->sums[event].flawed[TD_FLAW_SWITCH] > 0;
}

TdEventState *td_event_states(const TdProfile *profile) {
    g_autofree bool *counted = find_counted(profile);
    TdEventState *states = g_new(TdEventState, profile->n_events + 1);
    for (size_t i = 0; i < profile->n_events; i++)
        states[i] = !counted[i]                      ? TD_NEVER_RAN
                    : is_silent(profile, i)          ? TD_RAN_SILENT
                    : spoils_its_windows(profile, i) ? TD_RAN_UNSOUND
                                                     : TD_RAN;
    return states;
}
