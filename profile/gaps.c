#include "profile/gaps.h"

double td_mean_period(const TdProfile *profile, size_t event) {
    const TdEvent *counted = &profile->events[event];
    const TdEventSums *sums = &profile->sums[event];
    if (counted->period && !counted->by_frequency)
        return (double)counted->period;
    return sums->readings ? (double)sums->total / (double)sums->readings : 0;
}

double td_most_unsampled(const TdProfile *profile, size_t event) {
    return (double)(MAX(profile->sums[event].copies, 1) - 1) * td_mean_period(profile, event);
}

double td_paused_share(const TdProfile *profile) {
    return (double)profile->health[TD_HEALTH_PAUSED] /
           ((double)MAX(profile->health[TD_HEALTH_ACTIVE], profile->health[TD_HEALTH_PAUSED]) + 1);
}

bool td_misses_samples(const TdProfile *profile, size_t event) {
    const double most_missing = 0.02;
    const uint64_t *health = profile->health;
    /* A group's next reading makes up for those that were lost. */
    return health[TD_HEALTH_TRUNCATED] || td_paused_share(profile) > most_missing ||
           (profile->events[event].method == TD_METHOD_EVENTS &&
            (double)health[TD_HEALTH_LOST] > most_missing * (double)health[TD_HEALTH_SAMPLES]);
}

TdFlaw td_chief_flaw(const TdProfile *profile, size_t event) {
    const uint64_t *flawed = profile->sums[event].flawed;
    TdFlaw chief = 0;
    for (TdFlaw flaw = 0; flaw < TD_N_FLAWS; flaw++)
        chief = flawed[flaw] > flawed[chief] ? flaw : chief;
    return chief;
}
