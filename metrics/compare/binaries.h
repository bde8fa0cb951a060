/* Which binaries of different profiles are builds of one program or library. */
#pragma once

#include "profile/profile.h"

typedef struct TdBinaryMatch TdBinaryMatch;

TdBinaryMatch *td_binary_match_new(TdProfile *const *profiles, size_t n_profiles);
void td_binary_match_free(TdBinaryMatch *match);

/* A name that is equal for binaries that match. The caller frees it. */
char *td_binary_match_name(const TdBinaryMatch *match, size_t profile, const char *path);
