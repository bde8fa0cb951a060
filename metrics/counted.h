/* Which of a profile's events were really on the counters. */
#pragma once

#include "metrics/engine/binding.h"
#include "profile/profile.h"

/* One for each event. The caller frees it. */
TdEventState *td_event_states(const TdProfile *profile);
