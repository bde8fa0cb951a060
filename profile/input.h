/* From any file that a user may name to a profile. */
#pragma once

#include "profile/code/machine_code.h"
#include "profile/load/load.h"

/* A recording, perf stat's counts or a saved profile. Fails if a saved one cannot give what the
 * options ask for. */
TdProfile *td_load_input(const char *path, const TdLoadOptions *options, GError **error);

/* The instructions behind `profile`, which was made from `paths`. */
TdMachineCode *td_open_inputs_code(TdProfile *profile, char *const *paths,
                                   const TdLoadOptions *options, bool raw, GError **error);
