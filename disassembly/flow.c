#include "disassembly/flow.h"

void td_flow_clear(TdCode *code) {
    g_clear_pointer(&code->block_of, g_free);
    g_clear_pointer(&code->blocks, g_free);
    g_clear_pointer(&code->successors.starts, g_free);
    g_clear_pointer(&code->successors.blocks, g_free);
    g_clear_pointer(&code->predecessors.starts, g_free);
    g_clear_pointer(&code->predecessors.blocks, g_free);
    g_clear_pointer(&code->loops, g_free);
    code->n_blocks = code->n_loops = 0;
}

/* Groups edges between blocks by one of their ends, with a counting sort, and drops the repeats. */
static TdEdges group_edges(const TdJump *all, uint32_t n_edges, uint32_t n_blocks, bool by_target) {
    uint32_t *starts = g_new0(uint32_t, n_blocks + 2), *blocks = g_new0(uint32_t, n_edges + 1);
    for (uint32_t i = 0; i < n_edges; i++)
        starts[(by_target ? all[i].to : all[i].from) + 2]++;
    for (uint32_t b = 0; b < n_blocks; b++)
        starts[b + 2] += starts[b + 1];
    for (uint32_t i = 0; i < n_edges; i++)
        blocks[starts[(by_target ? all[i].to : all[i].from) + 1]++] =
            by_target ? all[i].from : all[i].to;

    g_autofree uint32_t *seen_by = g_new0(uint32_t, n_blocks);
    uint32_t kept = 0;
    for (uint32_t b = 0, i = 0; b < n_blocks; b++) {
        for (; i < starts[b + 1]; i++)
            if (seen_by[blocks[i]] != b + 1) {
                seen_by[blocks[i]] = b + 1;
                blocks[kept++] = blocks[i];
            }
        starts[b + 1] = kept;
    }
    return (TdEdges){starts, blocks};
}

/* `stops` marks the instructions after which the next one is not run. */
static void build_blocks(TdCode *code, const GArray *jumps, const bool *stops) {
    td_flow_clear(code);
    uint32_t n = code->n_instructions;
    const TdJump *jump = (const void *)jumps->data;
    g_autofree bool *is_target = g_new0(bool, n);
    is_target[code->entry] = true;
    for (uint32_t i = 0; i < jumps->len; i++)
        is_target[jump[i].to] = true;

    g_autofree TdBasicBlock *blocks = g_new(TdBasicBlock, n);
    g_autofree TdJump *edges = g_new(TdJump, n + jumps->len);
    uint32_t n_blocks = 0, n_edges = 0;
    code->block_of = g_new(uint32_t, n);
    /* Padding after a jump is never run, and is no way into what it aligns. */
    bool filler = false;
    for (uint32_t i = 0, first = 0; i < n; i++) {
        const TdInstruction *instruction = &code->instructions[i];
        if (i == first)
            filler = !is_target[i] && (i == 0 || stops[i - 1]);
        filler &= instruction->padding;
        code->block_of[i] = n_blocks;
        if (!stops[i] && !is_target[i + 1] && instruction->flow != TD_FLOW_CONDITIONAL)
            continue;
        if (!stops[i] && !filler)
            edges[n_edges++] = (TdJump){n_blocks, n_blocks + 1};
        blocks[n_blocks++] = (TdBasicBlock){first, i, TD_CODE_NONE};
        first = i + 1;
    }
    for (uint32_t i = 0; i < jumps->len; i++)
        edges[n_edges++] = (TdJump){code->block_of[jump[i].from], code->block_of[jump[i].to]};
    code->n_blocks = n_blocks;
    code->blocks = g_memdup2(blocks, n_blocks * sizeof *blocks);
    code->successors = group_edges(edges, n_edges, n_blocks, false);
    code->predecessors = group_edges(edges, n_edges, n_blocks, true);
}

/* The call that ends a block and seems to return to one that has other ways in, or none. */
static uint32_t doubtful_call(const TdCode *code, uint32_t block, const bool *stops) {
    uint32_t last = code->blocks[block].last;
    if (stops[last] || td_edge_count(&code->predecessors, block + 1) < 2)
        return TD_CODE_NONE;
    while (last > code->blocks[block].first && code->instructions[last].padding)
        last--;
    return code->instructions[last].flow == TD_FLOW_CALL ? last : TD_CODE_NONE;
}

/* After a call that never returns comes unrelated code, and a cycle through both has two ways in.
 * Compilers rarely make such loops, so one that depends on a doubtful call is taken as false. */
static void remove_false_loops(TdCode *code, const GArray *jumps, bool *stops) {
    typedef struct {
        uint32_t call, header, depth;
    } Suspect;
    g_autoptr(GArray) suspects = g_array_new(false, false, sizeof(Suspect));
    for (uint32_t b = 0; b < code->n_blocks; b++) {
        if (code->blocks[b].loop == TD_CODE_NONE)
            continue;
        const TdLoop *loop = &code->loops[code->blocks[b].loop];
        Suspect suspect = {doubtful_call(code, b, stops), loop->header, loop->depth};
        if (loop->irreducible && suspect.call != TD_CODE_NONE) {
            g_array_append_val(suspects, suspect);
            stops[suspect.call] = true;
        }
    }
    if (!suspects->len)
        return;
    build_blocks(code, jumps, stops);
    td_find_loops(code);
    for (uint32_t i = 0; i < suspects->len; i++) {
        Suspect suspect = g_array_index(suspects, Suspect, i);
        stops[suspect.call] = td_block_depth(code, code->block_of[suspect.header]) < suspect.depth;
    }
    build_blocks(code, jumps, stops);
    td_find_loops(code);
}

void td_flow_analyse(TdCode *code, const TdCodeBinary *binary) {
    g_autofree bool *stops = g_new(bool, code->n_instructions);
    g_autoptr(GArray) jumps = g_array_new(false, false, sizeof(TdJump));
    for (uint32_t i = 0; i < code->n_instructions; i++) {
        const TdInstruction *instruction = &code->instructions[i];
        stops[i] = !td_flow_continues(instruction->flow);
        if (!instruction->direct || instruction->flow == TD_FLOW_CALL)
            continue;
        TdJump jump = {i, td_code_find(code, instruction->target)};
        if (jump.to != TD_CODE_NONE)
            g_array_append_val(jumps, jump);
    }
    for (size_t i = 0; i < code->n_parts; i++)
        stops[td_last_of_part(code, i)] = true;
    td_mark_final_calls(code, binary, stops);
    build_blocks(code, jumps, stops);

    uint32_t n_direct = jumps->len;
    td_read_jump_tables(code, binary, jumps);
    if (jumps->len > n_direct)
        build_blocks(code, jumps, stops);
    td_find_loops(code);
    remove_false_loops(code, jumps, stops);
}
