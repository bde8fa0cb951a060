/* Lays perf stat's intervals on the timeline. */
#pragma once

#include "profile/profile.h"

/* Each of `runs` is a GArray of uint64_t that holds, for each interval, the time of its end and
 * then each event's count. Runs start together, as merged recordings do. */
void td_place_intervals(TdProfile *profile, const GPtrArray *runs);
