/* Which of a profile's events were really on the counters. */
#pragma once

#include "profile/profile.h"

/* perf's own event, which carries mappings and counts nothing. */
bool td_is_bookkeeping(const TdEvent *event);

/* For each event, whether it ever ran. The caller frees it. */
bool *td_find_counted(const TdProfile *profile);
