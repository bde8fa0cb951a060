/* Small profiles with every part, for property tests. */
#pragma once

#include "profile/profile.h"

/* The same for one seed. All can be merged, although their events, periods, paths and steppings
 * differ. Each has threads of its own. */
TdProfile *random_profile(uint32_t seed, uint32_t n_threads);
