/* Where to look when a function is blended: its caller usually stays on the stack for longer. */
#pragma once

#include "metrics/core.h"

/* The row, with its callees, of the nearest function on the way to `function` that is
 * sound, following the heaviest callers. NULL if there is none. */
const TdRow *td_find_sound_caller(TdCoreState *state, uint32_t function);
