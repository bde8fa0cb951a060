/* Lays perf stat's intervals on the timeline. */
#pragma once

#include "profile/profile.h"

/* `intervals` holds, for each, the time of its end and then each event's count. */
void td_place_intervals(TdProfile *profile, const GArray *intervals /* of uint64_t */);
