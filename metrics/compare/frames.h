/* Matches the frames of two call trees. */
#pragma once

#include "metrics/report.h"

/* For each frame of the second core, the frame of the first that has the same path of functions, or
 * TD_NONE. The caller frees it. */
uint32_t *td_match_frames(const TdCore *const cores[2], TdProfile *const profiles[2]);
