/* Takes apart the runs that perf stat appended to one file. */
#pragma once

#include "profile/profile.h"

/* A profile for each run, in an array that frees them. NULL unless `profile` holds several runs of
 * one file and of the same events. They have no timeline. */
GPtrArray *td_split_appended_runs(const TdProfile *profile);
