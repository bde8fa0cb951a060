/* For how much of the run each event was really counting. */
#pragma once

#include "profile/load/tracks.h"

/* Writes each event's enabled and running times, and the time that throttling hid. */
void td_measure_coverage(const TdTracks *tracks, uint64_t unsampled_tasks, TdProfile *profile);
