#include "disassembly/waiting.h"
#include "disassembly/flow.h"
#include "disassembly/registers.h"

#include <math.h>

/* How many times a loop is taken to repeat for each time that it is entered. */
#define ITERATIONS 50
/* How many instructions deep an address's calculation is followed. */
#define ADDRESS_DEPTH 4
/* A block of nothing but padding is looked through, to this depth. */
#define PADDING_DEPTH 2

/* Rough times for which an instruction may hold up the others. Only their ratios matter. */
enum {
    COST_PLAIN = 1,
    COST_NEAR_LOAD = 2, /* from a fixed address or a small table */
    COST_FLOAT = 3,
    COST_STREAM_LOAD = 10, /* from addresses that a prefetcher can foresee */
    COST_DIVIDE = 40,
    COST_FAR_LOAD = 200,
};

typedef struct {
    const TdCode *code;
    const uint64_t *samples;
    TdTracer tracer;
    uint64_t *block_samples;
    GArray *charges;
} Charging;

/* What a load costs if its address depends on these registers, by how its loop makes them. */
static int address_cost(TdTracer *tracer, uint32_t instruction, uint32_t registers,
                        uint32_t loop_depth, int depth) {
    int cost = COST_NEAR_LOAD;
    for (int number = -1; (number = g_bit_nth_lsf(registers, number)) >= 0;) {
        uint32_t writers[3];
        uint32_t n = td_tracer_writers(tracer, instruction, number, loop_depth, writers,
                                       G_N_ELEMENTS(writers));
        /* Outside loops, a register that nothing writes is an argument, and may be anything. */
        if (!n && !loop_depth)
            cost = MAX(cost, COST_STREAM_LOAD);
        for (uint32_t i = 0; i < n && cost < COST_FAR_LOAD; i++) {
            TdEffect effect = td_tracer_effect(tracer, writers[i]);
            int own = COST_FAR_LOAD;
            if (effect.operation == TD_EFFECT_MASK && effect.constant < 4096)
                own = COST_NEAR_LOAD;
            else if (depth == ADDRESS_DEPTH)
                own = COST_STREAM_LOAD;
            else if (effect.operation == TD_EFFECT_SUM || effect.operation == TD_EFFECT_MASK ||
                     (effect.operation == TD_EFFECT_OPAQUE && effect.read == effect.written))
                own = address_cost(tracer, writers[i], effect.read, loop_depth, depth + 1);
            cost = MAX(cost, own);
        }
    }
    return cost;
}

static int cost_of(Charging *charging, uint32_t at) {
    const TdCode *code = charging->code;
    const TdInstruction *instruction = &code->instructions[at];
    if (instruction->kind == TD_INSTRUCTION_ATOMIC)
        return COST_FAR_LOAD;
    int cost = instruction->kind == TD_INSTRUCTION_DIVIDE ? COST_DIVIDE
               : instruction->float_arithmetic            ? COST_FLOAT
                                                          : COST_PLAIN;
    if (!instruction->reads_memory && !instruction->writes_memory)
        return cost;
    TdEffect effect = td_tracer_effect(&charging->tracer, at);
    int access = address_cost(&charging->tracer, at,
                              td_register_bit(effect.base) | td_register_bit(effect.index),
                              td_block_depth(code, code->block_of[at]), 0);
    /* A store waits only once the store buffer is full. */
    return MAX(cost, instruction->reads_memory ? access : MIN(access, COST_STREAM_LOAD));
}

/* The last instruction up to `at` in its block that does any work, or TD_CODE_NONE. */
static uint32_t last_worker(const TdCode *code, uint32_t at) {
    uint32_t first = code->blocks[code->block_of[at]].first;
    for (; code->instructions[at].padding; at--)
        if (at == first)
            return TD_CODE_NONE;
    /* No interrupt comes between a fused pair, and of the two only a load can be slow. */
    if (at > first && code->instructions[at].flow == TD_FLOW_CONDITIONAL &&
        code->instructions[at - 1].fuses && code->instructions[at - 1].reads_memory)
        return at - 1;
    return at;
}

static void add(Charging *charging, uint32_t sampled, uint32_t charged, double weight) {
    g_array_append_vals(charging->charges, &(TdCharge){sampled, charged, weight}, 1);
}

/* Weighs each way into a block by how often it may be taken, and how slow its end may be. */
static void add_ways_in(Charging *charging, uint32_t sampled, uint32_t block, double scale,
                        int depth) {
    const TdCode *code = charging->code;
    const TdEdges *ways_in = &code->predecessors;
    uint32_t loop = code->blocks[block].loop;
    bool is_header = loop != TD_CODE_NONE && code->block_of[code->loops[loop].header] == block;
    bool is_join = depth || td_edge_count(ways_in, block) > 1;
    for (uint32_t e = ways_in->starts[block]; e < ways_in->starts[block + 1]; e++) {
        uint32_t from = ways_in->blocks[e];
        double weight = scale / td_edge_count(&code->successors, from);
        if (is_header && code->blocks[from].loop != loop &&
            td_block_depth(code, from) <= td_block_depth(code, block))
            weight /= ITERATIONS;
        uint32_t worker = last_worker(code, code->blocks[from].last);
        if (worker == TD_CODE_NONE) {
            if (depth < PADDING_DEPTH && td_edge_count(&code->successors, from) == 1)
                add_ways_in(charging, sampled, from, weight, depth + 1);
            continue;
        }
        /* Samples show that a block runs, but say little of how often. */
        weight *= sqrt((double)charging->block_samples[from] + 0.01);
        add(charging, sampled, worker, weight * (is_join ? cost_of(charging, worker) : 1));
    }
}

static void charge(Charging *charging, uint32_t sampled) {
    const TdCode *code = charging->code;
    uint32_t block = code->block_of[sampled], start = charging->charges->len;
    uint32_t before =
        sampled > code->blocks[block].first ? last_worker(code, sampled - 1) : TD_CODE_NONE;
    if (code->instructions[sampled].repeats || code->instructions[sampled].junk)
        add(charging, sampled, sampled, 1);
    else if (before != TD_CODE_NONE)
        add(charging, sampled, before, 1);
    else
        add_ways_in(charging, sampled, block, 1, 0);
    if (charging->charges->len == start)
        add(charging, sampled, sampled, 1);

    TdCharge *charges = (void *)charging->charges->data;
    double total = 0;
    for (uint32_t i = start; i < charging->charges->len; i++)
        total += charges[i].fraction;
    for (uint32_t i = start; i < charging->charges->len; i++)
        charges[i].fraction /= total;
}

GArray *td_code_charge(const TdCode *code, const uint64_t *samples) {
    g_autofree uint64_t *block_samples = g_new0(uint64_t, code->n_blocks);
    for (uint32_t i = 0; i < code->n_instructions; i++)
        block_samples[code->block_of[i]] += samples[i];
    Charging charging = {code, samples, td_tracer_new(code), block_samples,
                         g_array_new(false, false, sizeof(TdCharge))};
    for (uint32_t i = 0; i < code->n_instructions; i++)
        if (samples[i])
            charge(&charging, i);
    td_tracer_clear(&charging.tracer);
    return charging.charges;
}
