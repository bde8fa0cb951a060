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

/* The part of the time that throttling took from groups. Profiles that were saved without it say
 * only how many pauses there were, so each is taken to have been as long as it can be. */
static double skipped_share(const TdProfile *profile) {
    const double longest_pause = 1e7; /* a tick at 100 Hz, in nanoseconds */
    const uint64_t *health = profile->health;
    if (health[TD_HEALTH_SPANNED] || health[TD_HEALTH_PAUSED])
        return (double)health[TD_HEALTH_SKIPPED] / ((double)health[TD_HEALTH_SPANNED] + 1);
    double duration = 1;
    for (size_t i = 0; i < profile->sources->len; i++)
        duration += (double)g_array_index(profile->sources, TdSource, i).duration;
    return longest_pause * (double)health[TD_HEALTH_THROTTLES] / duration;
}

bool td_misses_samples(const TdProfile *profile, size_t event) {
    const double most_missing = 0.02;
    const uint64_t *health = profile->health;
    /* A group's next reading makes up for those that were lost. */
    return health[TD_HEALTH_TRUNCATED] ||
           td_paused_share(profile) + skipped_share(profile) > most_missing ||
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
