#include "disassembly/waiting.h"
#include "disassembly/flow.h"
#include "disassembly/registers.h"

#include <math.h>

/* How many times a loop is taken to repeat for each time that it is entered, and how many if
 * the way in has no samples at all. */
#define ITERATIONS 50
#define MANY_ITERATIONS 10000
/* How many instructions deep an address's calculation is followed. */
#define ADDRESS_DEPTH 4
/* An index that is masked to less than this is one into a small table. */
#define SMALL_TABLE 4096
/* A block of nothing but padding is looked through, to this depth. */
#define PADDING_DEPTH 2
/* A division's samples stand for about this many cycles. */
#define DIVIDE_CYCLES 12
/* How many instructions after a division may have samples that are its own. */
#define DIVIDE_REACH 8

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
    double *pace;      /* for each block, the most samples that any quick instruction in it has */
    bool *has_samples; /* for each block */
    GArray *ways, *charges;
} Charging;

/* A way by which control may have come to a sampled instruction. */
typedef struct {
    uint32_t worker; /* the last instruction on it */
    double taken;    /* a guess at how much of its block's flow goes this way */
    double pace;
} Way;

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
            TdEffect effect = td_tracer_registers(tracer, writers[i]);
            int own = COST_FAR_LOAD;
            if (effect.operation == TD_EFFECT_MASK &&
                td_tracer_effect(tracer, writers[i]).constant < SMALL_TABLE)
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
    TdEffect effect = td_tracer_registers(&charging->tracer, at);
    int access = address_cost(&charging->tracer, at,
                              td_register_bit(effect.base) | td_register_bit(effect.index),
                              td_block_depth(code, code->block_of[at]), 0);
    /* A store waits only once the store buffer is full. */
    return MAX(cost, instruction->reads_memory ? access : MIN(access, COST_STREAM_LOAD));
}

static bool is_quick(const TdInstruction *instruction) {
    return !instruction->reads_memory && !instruction->writes_memory &&
           instruction->kind != TD_INSTRUCTION_DIVIDE && instruction->flow != TD_FLOW_CALL &&
           (instruction->kind != TD_INSTRUCTION_OTHER || instruction->padding);
}

/* The last instruction up to `at` in its block that does any work, or TD_CODE_NONE. */
static uint32_t last_worker(const Charging *charging, uint32_t at, uint32_t sampled) {
    const TdCode *code = charging->code;
    uint32_t first = code->blocks[code->block_of[at]].first;
    for (; code->instructions[at].padding; at--)
        if (at == first)
            return TD_CODE_NONE;
    /* No interrupt comes between a fused pair, so samples there show that this CPU keeps the two
     * apart. Of a pair, only the load can be slow. */
    if (at > first && code->instructions[at].flow == TD_FLOW_CONDITIONAL &&
        code->instructions[at - 1].fuses && code->instructions[at - 1].reads_memory &&
        charging->samples[at] <= charging->samples[sampled] / 10)
        return at - 1;
    return at;
}

static void add(GArray *charges, uint32_t sampled, uint32_t charged, double fraction) {
    if (fraction > 0)
        g_array_append_vals(charges, &(TdCharge){sampled, charged, fraction}, 1);
}

static void find_ways(Charging *charging, uint32_t sampled, uint32_t block, double scale,
                      int depth) {
    const TdCode *code = charging->code;
    const TdEdges *ways_in = &code->predecessors;
    uint32_t loop = code->blocks[block].loop;
    bool is_header = loop != TD_CODE_NONE && code->block_of[code->loops[loop].header] == block;
    for (uint32_t e = ways_in->starts[block]; e < ways_in->starts[block + 1]; e++) {
        uint32_t from = ways_in->blocks[e], n_ways_out = td_edge_count(&code->successors, from);
        Way way = {last_worker(charging, code->blocks[from].last, sampled), scale / n_ways_out,
                   charging->pace[from]};
        bool is_latch = code->blocks[from].loop == loop ||
                        td_block_depth(code, from) > td_block_depth(code, block);
        if (is_header && !is_latch)
            way.taken /= charging->has_samples[from] ? ITERATIONS : MANY_ITERATIONS;
        if (way.worker != TD_CODE_NONE)
            g_array_append_val(charging->ways, way);
        else if (depth < PADDING_DEPTH && n_ways_out == 1)
            find_ways(charging, sampled, from, way.taken, depth + 1);
    }
}

/* Each way first gets what a quick instruction at its end would explain. The rest goes by how slow
 * its end may be. A block without samples may be one that never runs, or just a short one, and is
 * believed to run only so far as the others leave samples unexplained. */
static void share_among_ways(Charging *charging, uint32_t sampled) {
    const Way *ways = (const void *)charging->ways->data;
    uint32_t n = charging->ways->len;
    double samples = (double)charging->samples[sampled], explained = 0, total = 0;
    for (uint32_t i = 0; i < n; i++)
        explained += ways[i].taken * ways[i].pace;
    samples = MAX(samples, explained);
    double rest = 1 - explained / samples;
    g_autofree double *weights = g_new(double, n);
    for (uint32_t i = 0; i < n; i++) {
        double runs = log1p(ways[i].pace) + pow(rest, 4);
        total += weights[i] = ways[i].taken * runs * cost_of(charging, ways[i].worker);
    }
    for (uint32_t i = 0; i < n; i++)
        add(charging->charges, sampled, ways[i].worker,
            ways[i].taken * ways[i].pace / samples + rest * weights[i] / total);
}

static void charge(Charging *charging, uint32_t sampled) {
    const TdCode *code = charging->code;
    uint32_t block = code->block_of[sampled], worker = TD_CODE_NONE;
    if (code->instructions[sampled].repeats || code->instructions[sampled].junk)
        worker = sampled;
    else if (sampled > code->blocks[block].first)
        worker = last_worker(charging, sampled - 1, sampled);
    if (worker == TD_CODE_NONE) {
        g_array_set_size(charging->ways, 0);
        find_ways(charging, sampled, block, 1, 0);
        if (charging->ways->len > 1) {
            share_among_ways(charging, sampled);
            return;
        }
        worker = charging->ways->len ? g_array_index(charging->ways, Way, 0).worker : sampled;
    }
    add(charging->charges, sampled, worker, 1);
}

/* The instruction that most likely runs after `at`, or TD_CODE_NONE. */
static uint32_t likely_next(const Charging *charging, uint32_t at) {
    const TdCode *code = charging->code;
    uint32_t block = code->block_of[at], best = TD_CODE_NONE;
    if (at < code->blocks[block].last)
        return at + 1;
    for (uint32_t e = code->successors.starts[block]; e < code->successors.starts[block + 1]; e++) {
        uint32_t to = code->successors.blocks[e];
        if (best == TD_CODE_NONE || charging->pace[to] > charging->pace[best])
            best = to;
    }
    return best == TD_CODE_NONE ? best : code->blocks[best].first;
}

/* The last few cycles of a wait show at the first instruction that uses its result. That is little
 * of a cache miss, but a quarter of a division. So a quick instruction after a division keeps what
 * its own latency explains, and hands back the rest, up to half of what the division has. */
static GArray *return_to_divisions(const Charging *charging) {
    const TdCode *code = charging->code;
    const TdCharge *charges = (const void *)charging->charges->data;
    g_autofree struct {
        double total, returned;
        uint32_t division;
    } *at = g_malloc0_n(code->n_instructions, sizeof *at);
    for (uint32_t i = 0; i < charging->charges->len; i++)
        at[charges[i].charged].total +=
            charges[i].fraction * (double)charging->samples[charges[i].sampled];

    for (uint32_t i = 0; i < code->n_instructions; i++) {
        if (code->instructions[i].kind != TD_INSTRUCTION_DIVIDE || at[i].total == 0)
            continue;
        double cycle = at[i].total / DIVIDE_CYCLES;
        uint32_t next = likely_next(charging, i);
        for (int n = 1; n < DIVIDE_REACH && next != TD_CODE_NONE && at[next].total <= cycle; n++)
            next = likely_next(charging, next);
        if (next == TD_CODE_NONE || !is_quick(&code->instructions[next]))
            continue;
        const TdInstruction *user = &code->instructions[next];
        int latency = user->multiplies ? 3 : user->kind == TD_INSTRUCTION_FLOAT ? 2 : 1;
        double excess = MIN(at[next].total - latency * cycle, at[i].total / 2);
        if (excess > at[next].returned) {
            at[next].returned = excess;
            at[next].division = i;
        }
    }

    GArray *result = g_array_sized_new(false, false, sizeof(TdCharge), charging->charges->len);
    for (uint32_t i = 0; i < charging->charges->len; i++) {
        TdCharge charge = charges[i];
        double part = at[charge.charged].returned / at[charge.charged].total;
        add(result, charge.sampled, charge.charged, charge.fraction * (1 - part));
        add(result, charge.sampled, at[charge.charged].division, charge.fraction * part);
    }
    return result;
}

GArray *td_code_charge(const TdCode *code, const uint64_t *samples) {
    g_autofree double *pace = g_new0(double, code->n_blocks);
    g_autofree bool *has_samples = g_new0(bool, code->n_blocks);
    for (uint32_t i = 0; i < code->n_instructions; i++) {
        uint32_t block = code->block_of[i];
        has_samples[block] |= samples[i] > 0;
        /* At the start of a block with one way in, samples follow a branch. */
        if (i == code->blocks[block].first ? td_edge_count(&code->predecessors, block) == 1
                                           : is_quick(&code->instructions[i - 1]))
            pace[block] = MAX(pace[block], (double)samples[i]);
    }
    g_autoptr(GArray) ways = g_array_new(false, false, sizeof(Way));
    g_autoptr(GArray) charges = g_array_new(false, false, sizeof(TdCharge));
    Charging charging = {code, samples, {0}, pace, has_samples, ways, charges};
    td_tracer_init(&charging.tracer, code);
    for (uint32_t i = 0; i < code->n_instructions; i++)
        if (samples[i])
            charge(&charging, i);
    td_tracer_deinit(&charging.tracer);
    return return_to_divisions(&charging);
}
