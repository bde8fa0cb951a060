/* Looks back along the control flow for the instructions that gave a register its value. */
#pragma once

#include "disassembly/code.h"
#include "disassembly/syntax.h"

typedef struct {
    const TdCode *code;
    uint64_t steps_left; /* shared by all searches, so that their time is linear in the code */
    uint32_t *visited;   /* for each block, the last search that came by */
    uint32_t search;
    GArray *queue;
} TdTracer;

void td_tracer_init(TdTracer *tracer, const TdCode *code);
void td_tracer_deinit(TdTracer *tracer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TdTracer, td_tracer_deinit)

/* Takes one step, or gives false if none is left. */
bool td_tracer_step(TdTracer *tracer);

/* Each takes a step. The second leaves out the effect's constant, and is much quicker. */
TdEffect td_tracer_effect(TdTracer *tracer, uint32_t instruction);
TdEffect td_tracer_registers(TdTracer *tracer, uint32_t instruction);

/* Fills `writers` with up to `limit` instructions, nearest first, whose write to the register may
 * reach `instruction`. Gives their number. Blocks less than `min_depth` loops deep are left out. */
uint32_t td_tracer_writers(TdTracer *tracer, uint32_t instruction, int number, uint32_t min_depth,
                           uint32_t *writers, uint32_t limit);
