/* Several files as one profile. It is here because profiles know no models, which have a say. */
#pragma once

#include "base/notice.h"
#include "profile/input.h"

/* Call it before td_profile_merge(), which takes steppings of one CPU for alike although a few have
 * formulas of their own. `into` may be NULL. */
bool td_check_formulas_agree(const TdProfile *into, const TdProfile *from, GError **error);

/* A recording counts once, however many of the files hold it. Notices are TdNotice. */
TdProfile *td_merge_inputs(char *const *paths, const TdLoadOptions *options, GPtrArray *notices,
                           GError **error);

void td_notice_redundant(GPtrArray *notices, size_t n_files);
