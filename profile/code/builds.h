/* A merge knows binaries by their base names, and opening one takes its path. */
#pragma once

#include "profile/profile.h"

/* Tells apart the binaries of one profile's labels, which intern their strings. */
static inline uint64_t td_build_of(const TdLabel *label) {
    return td_hash_mix((uintptr_t)label->dso, (uintptr_t)label->build_id);
}

/* Gives locations their binaries' paths again: of those that ranks ran it from, one that exists. */
void td_restore_paths(TdProfile *profile);
