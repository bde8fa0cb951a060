/* Which instruction was waiting. An interrupt is taken once the oldest instruction has finished,
 * so a sample that is not precise gives the address of the one after it. See docs/loops.md. */
#pragma once

#include "disassembly/code.h"

typedef struct {
    uint32_t sampled, charged; /* instructions */
    double fraction;           /* those of one sampled instruction add up to 1 */
} TdCharge;

/* `samples` has the number of inexact samples at each of the code's instructions. Gives TdCharges,
 * ordered by `sampled`, for every instruction that has any. The caller frees the array. */
GArray *td_code_charge(const TdCode *code, const uint64_t *samples);
