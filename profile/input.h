/* From any file that a user may name to a profile. */
#pragma once

#include "profile/load/load.h"

/* A recording, perf stat's counts or a saved profile. Fails if a saved one cannot give what the
 * options ask for. */
TdProfile *td_load_input(const char *path, const TdLoadOptions *options, GError **error);
