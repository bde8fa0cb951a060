/* Several profiles into one, with the same result in any order and grouping. docs/clusters.md
 * gives the rules. */
#pragma once

#include "profile/profile.h"

/* Takes `from`, and adds it to `*into`, which may be NULL at first and may be replaced. The result
 * keeps the parts that both have. Fails, with the reason, on profiles that do not belong together,
 * and then leaves `*into` as it was. */
bool td_profile_merge(TdProfile **into, TdProfile *from, GError **error);

/* The same, but leaves `from` with the caller. */
bool td_profile_add(TdProfile **into, const TdProfile *from, GError **error);

/* Call it after the last of either. */
void td_merge_finish(TdProfile *profile);
