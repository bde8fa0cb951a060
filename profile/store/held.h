/* Which recordings a series of profiles has brought so far, so that none is counted twice. */
#pragma once

#include "profile/profile.h"

typedef struct TdHeld TdHeld;

TdHeld *td_held_new(void);
void td_held_free(TdHeld *held);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdHeld, td_held_free)

/* Takes note of the next profile. Fails if it and the earlier ones share samples, and leaving out
 * whole profiles cannot mend that. */
bool td_held_add(TdHeld *held, const TdProfile *profile, GError **error);

/* Whether other profiles hold all the recordings of the one of that index. A later one can make it
 * so. */
bool td_held_is_redundant(const TdHeld *held, size_t index);
size_t td_held_n_redundant(const TdHeld *held);
/* The sources of the profiles that are not redundant. */
size_t td_held_n_sources(const TdHeld *held);
