/* A merge knows binaries by their base names, and opening one takes its path. */
#pragma once

#include "profile/profile.h"

/* Gives locations their binaries' paths again: of those that ranks ran it from, one that exists. */
void td_restore_paths(TdProfile *profile);
