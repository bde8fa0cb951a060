/* A row's time by kind of instruction, and the width of its floating-point arithmetic. */
#pragma once

#include "metrics/core.h"
#include "profile/code/machine_code.h"

/* Works out the mix of all the core's rows and of its total. `shifts` are those of all of the
 * code's samples. */
void td_core_add_mix(TdCore *core, TdDimension by, const TdMachineCode *code, const GArray *shifts);

/* Of the rows with these groups together. NULL unless the mix was added. */
const TdMix *td_core_mix(TdCoreState *state, const uint32_t *groups, size_t n_groups);
