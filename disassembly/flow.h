/* The steps that give decoded instructions their blocks, edges and loops. */
#pragma once

#include "disassembly/code.h"

typedef struct {
    uint32_t from, to;
} TdJump;

static inline bool td_flow_continues(TdControlFlow flow) {
    return flow == TD_FLOW_NEXT || flow == TD_FLOW_CALL || flow == TD_FLOW_CONDITIONAL;
}

static inline uint32_t td_block_depth(const TdCode *code, uint32_t block) {
    uint32_t loop = code->blocks[block].loop;
    return loop == TD_CODE_NONE ? 0 : code->loops[loop].depth;
}

static inline uint32_t td_edge_count(const TdEdges *edges, uint32_t block) {
    return edges->starts[block + 1] - edges->starts[block];
}

static inline uint32_t td_last_of_part(const TdCode *code, size_t part) {
    return td_code_find(code, code->parts[part].address + code->parts[part].size - 1);
}

/* flow.c: all the steps, and their undoing. */
void td_flow_analyse(TdCode *code, const TdCodeBinary *binary);
void td_flow_clear(TdCode *code);

/* no_return.c: sets `stops` at each call whose callee is known never to return. */
void td_mark_final_calls(const TdCode *code, const TdCodeBinary *binary, bool *stops);

/* jump_tables.c: appends TdJumps between instructions. Needs the blocks of the direct jumps. */
void td_read_jump_tables(const TdCode *code, const TdCodeBinary *binary, GArray *jumps);

/* loops.c: fills in the loops, and the loop of each block. */
void td_find_loops(TdCode *code);
