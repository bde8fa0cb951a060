/* Counts that the program caused and that no sample holds. */
#pragma once

#include "profile/profile.h"

/* The mean count between two samples of an event that samples; 0 if unknown. */
double td_mean_period(const TdProfile *profile, size_t event);

/* Each copy of a counter starts with a whole period to go, and what it has counted since its last
 * sample ends with it. This is the most that is lost so, beyond the one copy that any run has. */
double td_most_unsampled(const TdProfile *profile, size_t event);

/* The share of its time in which the most throttled of the events that sample themselves was
 * paused.
 */
double td_paused_share(const TdProfile *profile);

/* The flaw of the windows that hold most of what `event` counted in unsound ones. */
TdFlaw td_chief_flaw(const TdProfile *profile, size_t event);
