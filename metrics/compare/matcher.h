/* Which rows of different profiles are the same thing, although it was rebuilt, renamed, moved or
 * run again under other task numbers. */
#pragma once

#include "profile/profile.h"

typedef struct TdMatcher TdMatcher;

/* For rows of one kind; with `frames`, for all those in call stacks, sampled or not. It may add to
 * the profiles' labels. */
TdMatcher *td_matcher_new(TdProfile *const *profiles, size_t n_profiles, TdDimension by,
                          bool frames);
void td_matcher_free(TdMatcher *matcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdMatcher, td_matcher_free)

/* Text that is equal for labels that match, and differs for any two rows of one profile. The caller
 * frees it. */
char *td_matcher_key(const TdMatcher *matcher, size_t profile, const TdLabel *label);
