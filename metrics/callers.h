/* Where to look when a function is blended: its caller usually stays on the stack for longer. */
#pragma once

#include "metrics/core.h"

/* The name of the nearest function on the way to `function` whose figures with its callees are
 * sound, following the heaviest callers. NULL if there is none. */
const char *td_find_sound_caller(TdCoreState *state, uint32_t function);
