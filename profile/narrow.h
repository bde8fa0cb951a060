/* Filters on a saved profile, which has sums and no samples. */
#pragma once

#include "profile/parts.h"

/* Leaves what passes `filters`, working from the tally of TD_TASKS_SHAPE. Counts are those that the
 * recording would give. Fails, with the reason, if that tally cannot give all of `parts`. */
bool td_profile_narrow(TdProfile *profile, const TdFilters *filters, const TdProfileParts *parts,
                       GError **error);
