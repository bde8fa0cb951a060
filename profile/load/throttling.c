#include "profile/load/throttling.h"

/* The search for ties is quadratic. */
enum {
    MOST_EVENTS = 1024
};

static bool pauses_whole_groups(const char *release) {
    char *rest = NULL;
    uint64_t major = release ? g_ascii_strtoull(release, &rest, 10) : 0;
    return major > 6 || (major == 6 && *rest == '.' && g_ascii_strtoull(rest + 1, NULL, 10) >= 16);
}

/* Whether each group on the PMU of `tie` has an event like it. */
static bool ties_groups(const TdProfile *profile, const TdEvent *tie) {
    bool tied = true;
    for (size_t i = 0; i < profile->n_events; i++) {
        const TdEvent *event = &profile->events[i];
        if (event->group == i) {
            if (!tied)
                return false;
            tied = td_is_bookkeeping(event) ||
                   (td_is_core_type(event->pmu) && td_is_core_type(tie->pmu) &&
                    !g_str_equal(event->pmu, tie->pmu));
        }
        tied |= event->kind == tie->kind && event->config == tie->config;
    }
    return tied;
}

bool td_pauses_keep_ratios(const TdProfile *profile) {
    if (!pauses_whole_groups(profile->machine.kernel_release) || profile->n_events > MOST_EVENTS)
        return false;
    bool has_tie = true;
    for (size_t i = 0; i < profile->n_events; i++) {
        const TdEvent *event = &profile->events[i];
        if (event->group == i && !has_tie)
            return false;
        bool in_group = event->group != i || (i + 1 < profile->n_events && event[1].group == i);
        has_tie = (event->group != i && has_tie) || td_is_bookkeeping(event) ||
                  (in_group && ties_groups(profile, event));
    }
    return has_tie;
}
