/* Which of a profile's events were really on the counters. */
#pragma once

#include "metrics/engine/binding.h"
#include "profile/profile.h"

/* One for each event. The caller frees it. */
TdActivity *td_find_activity(const TdProfile *profile);
