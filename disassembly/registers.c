#include "disassembly/registers.h"
#include "disassembly/disassembler.h"
#include "disassembly/flow.h"

#define SPARE_STEPS 500000

void td_tracer_init(TdTracer *tracer, const TdCode *code) {
    *tracer = (TdTracer){.code = code,
                         .steps_left = (uint64_t)code->n_instructions + SPARE_STEPS,
                         .visited = g_new0(uint32_t, code->n_blocks),
                         .queue = g_array_new(false, false, sizeof(uint32_t))};
}

void td_tracer_deinit(TdTracer *tracer) {
    g_free(tracer->visited);
    g_array_unref(tracer->queue);
}

bool td_tracer_step(TdTracer *tracer) {
    if (!tracer->steps_left)
        return false;
    tracer->steps_left--;
    return true;
}

TdEffect td_tracer_effect(TdTracer *tracer, uint32_t instruction) {
    TdEffect effect = TD_NO_EFFECT;
    if (td_tracer_step(tracer))
        td_disassemble_afresh(tracer->code->disassembler, td_code_bytes(tracer->code, instruction),
                              &effect);
    return effect;
}

TdEffect td_tracer_registers(TdTracer *tracer, uint32_t instruction) {
    TdEffect effect = TD_NO_EFFECT;
    if (td_tracer_step(tracer))
        td_disassemble(tracer->code->disassembler, td_code_bytes(tracer->code, instruction),
                       &effect);
    return effect;
}

static void enqueue(TdTracer *tracer, uint32_t block, uint32_t min_depth) {
    if (tracer->visited[block] == tracer->search || td_block_depth(tracer->code, block) < min_depth)
        return;
    tracer->visited[block] = tracer->search;
    g_array_append_val(tracer->queue, block);
}

/* A block with no known way in is likely to be a case of a switch that lies before it. */
static void enqueue_switch(TdTracer *tracer, uint32_t block, uint32_t min_depth) {
    const TdCode *code = tracer->code;
    while (block-- > 0 && td_tracer_step(tracer)) {
        const TdInstruction *last = &code->instructions[code->blocks[block].last];
        if (last->flow == TD_FLOW_JUMP && !last->direct &&
            tracer->visited[block] != tracer->search) {
            enqueue(tracer, block, min_depth);
            return;
        }
    }
}

uint32_t td_tracer_writers(TdTracer *tracer, uint32_t instruction, int number, uint32_t min_depth,
                           uint32_t *writers, uint32_t limit) {
    const TdCode *code = tracer->code;
    const TdEdges *ways_in = &code->predecessors;
    tracer->search++;
    g_array_set_size(tracer->queue, 0);
    g_array_append_val(tracer->queue, code->block_of[instruction]);
    uint32_t found = 0;
    for (uint32_t next = 0; next < tracer->queue->len && found < limit && td_tracer_step(tracer);
         next++) {
        uint32_t block = g_array_index(tracer->queue, uint32_t, next);
        uint32_t at = next ? code->blocks[block].last + 1 : instruction;
        bool written = false;
        while (!written && at > code->blocks[block].first && tracer->steps_left)
            written = td_tracer_registers(tracer, --at).written & td_register_bit(number);
        if (written)
            writers[found++] = at;
        else if (!td_edge_count(ways_in, block) && block != code->block_of[code->entry])
            enqueue_switch(tracer, block, min_depth);
        else
            for (uint32_t e = ways_in->starts[block]; e < ways_in->starts[block + 1]; e++)
                if (td_tracer_step(tracer))
                    enqueue(tracer, ways_in->blocks[e], min_depth);
    }
    return found;
}
