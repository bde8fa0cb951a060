/* A profile may hold its samples both as perf placed them and as charged. A report shows one. */
#pragma once

#include "profile/parts.h"

/* Leaves one tally for each kind of row, and loops in the call tree only if `parts` ask for them.
 * What is dropped can no longer be saved. */
void td_profile_choose_view(TdProfile *profile, const TdProfileParts *parts, bool raw);
