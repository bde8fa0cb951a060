/* Which floating-point arithmetic ran. Little time may be charged to it, as when a load waits
 * beside it, so each sample stands for all of the instructions around it in its basic block. */
#pragma once

#include "disassembly/code.h"

typedef struct {
    uint32_t first, end;
} TdNeighbours;

/* The bound keeps the work for a sample small in unrolled or generated code. */
static inline TdNeighbours td_neighbours(const TdCode *code, uint32_t instruction) {
    const uint32_t reach = 64;
    const TdBasicBlock *block = &code->blocks[code->block_of[instruction]];
    return (TdNeighbours){instruction - MIN(instruction - block->first, reach),
                          MIN(block->last, instruction + reach) + 1};
}
