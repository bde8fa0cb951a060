/* Counts that the program caused and that no sample holds. */
#pragma once

#include "profile/profile.h"

/* The mean count between two samples of an event that samples; 0 if unknown. */
double td_mean_period(const TdProfile *profile, size_t event);

/* Each copy of a counter starts with a whole period to go, and what it has counted since its last
 * sample ends with it. This is the most that is lost so, beyond the one copy that any run has. */
double td_most_unsampled(const TdProfile *profile, size_t event);

/* The part of its time for which the most throttled event that samples itself was paused. */
double td_paused_share(const TdProfile *profile);

/* Whether the recording was cut short, or lost or skipped so many samples that the total of `event`
 * is too low to stand for the run's time. */
bool td_misses_samples(const TdProfile *profile, size_t event);

/* The flaw of the windows that hold most of what `event` counted in unsound ones. */
TdFlaw td_chief_flaw(const TdProfile *profile, size_t event);
