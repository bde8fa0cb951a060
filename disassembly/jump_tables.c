/* Finds where a switch may jump, by working out its destination as a function of a table. */
#include "base/index.h"
#include "disassembly/flow.h"
#include "disassembly/registers.h"

/* How many instructions deep a destination's calculation is followed. */
#define MAX_DEPTH 6
/* How far before the table's load its index may be checked. */
#define BOUND_REACH 24
#define MAX_ENTRIES 65536

/* constant + (an entry of the table << shift), or the constant alone if `width` is 0. */
typedef struct {
    uint64_t constant, table;
    uint32_t load, jump; /* instructions */
    int index;           /* the load's register */
    uint8_t width, shift;
    bool is_signed;
} Value;

static bool evaluate(TdTracer *tracer, uint32_t instruction, int depth, Value *value);

/* Any writer that can be worked out will do: the others lie on paths that are never taken. */
static bool register_value(TdTracer *tracer, uint32_t instruction, int number, int depth,
                           Value *value) {
    *value = (Value){0};
    if (number == TD_NO_REGISTER)
        return true;
    uint32_t writers[4];
    for (uint32_t tried = 0; depth < MAX_DEPTH && tried < G_N_ELEMENTS(writers); tried++) {
        if (td_tracer_writers(tracer, instruction, number, 0, writers, tried + 1) <= tried)
            break;
        if (evaluate(tracer, writers[tried], depth + 1 + (int)tried, value))
            return true;
    }
    return false;
}

static bool table_address(TdTracer *tracer, uint32_t load, int number, int depth, Value *value) {
    return register_value(tracer, load, number, depth, value) && !value->width;
}

static bool evaluate_load(TdTracer *tracer, uint32_t load, TdEffect effect, int depth,
                          Value *value) {
    Value start;
    int index = effect.index;
    if (!effect.width || index == TD_NO_REGISTER)
        return false;
    if (!table_address(tracer, load, effect.base, depth, &start)) {
        /* Unoptimised code scales the index first, and may then give it as the base. */
        if (effect.shift || !table_address(tracer, load, effect.index, depth, &start))
            return false;
        index = effect.base;
    }
    *value = (Value){.table = start.constant + effect.constant,
                     .load = load,
                     .index = index,
                     .width = effect.width,
                     .is_signed = effect.is_signed};
    return true;
}

static bool evaluate(TdTracer *tracer, uint32_t instruction, int depth, Value *value) {
    TdEffect effect = td_tracer_effect(tracer, instruction);
    if (effect.operation == TD_EFFECT_LOAD)
        return evaluate_load(tracer, instruction, effect, depth, value);
    Value base, index;
    if (effect.operation != TD_EFFECT_SUM ||
        !register_value(tracer, instruction, effect.index, depth, &index) ||
        !register_value(tracer, instruction, effect.base, depth, &base) ||
        (base.width && index.width))
        return false;
    index.shift = (index.shift + effect.shift) % 64;
    if (effect.width == index.width)
        index.is_signed = effect.is_signed;
    *value = index.width ? index : base;
    value->constant = effect.constant + base.constant + (index.constant << effect.shift);
    return true;
}

/* The number of entries that the check of the index allows, or 0 if there is none. */
static uint64_t checked_entries(TdTracer *tracer, const Value *value) {
    const TdCode *code = tracer->code;
    uint64_t masked = 0, inclusive = 0;
    uint32_t at = value->load, index = td_register_bit(value->index);
    bool branched = false;
    for (int i = 0; i < BOUND_REACH; i++) {
        uint32_t block = code->block_of[at];
        if (at > code->blocks[block].first)
            at--;
        else if (td_edge_count(&code->predecessors, block))
            at = code->blocks[code->predecessors.blocks[code->predecessors.starts[block]]].last;
        else
            break;
        TdEffect effect = td_tracer_effect(tracer, at);
        if (code->instructions[at].flow == TD_FLOW_CONDITIONAL) {
            if (branched || effect.operation != TD_EFFECT_BOUND)
                break;
            branched = true;
            inclusive = effect.constant;
        } else if (branched && effect.operation == TD_EFFECT_COMPARE) {
            uint64_t compared = effect.constant + inclusive;
            return masked ? MIN(masked, compared) : compared;
        } else if (effect.written & index) {
            /* A byte's range says little of the table's size. */
            if (effect.operation == TD_EFFECT_MASK && effect.constant < UINT8_MAX)
                masked = effect.constant + 1;
            index = 0;
        }
    }
    return masked;
}

static bool read_destination(const TdCodeBinary *binary, const Value *value, uint64_t entry,
                             uint64_t *destination) {
    uint64_t bits = 0;
    if (!binary->read(binary->data, value->table + entry * value->width, &bits, value->width))
        return false;
    bits = GUINT64_FROM_LE(bits);
    /* With nothing to add it to, an entry is an address. */
    uint64_t sign = value->is_signed && value->constant ? 1ULL << (8 * value->width - 1) : 0;
    *destination = value->constant + (((bits ^ sign) - sign) << value->shift);
    return true;
}

static int by_table(const void *a, const void *b) {
    const Value *left = a, *right = b;
    return TD_COMPARE(left->table, right->table);
}

static void read_table(TdTracer *tracer, const TdCodeBinary *binary, const Value *value,
                       uint64_t room, GArray *jumps) {
    const TdCode *code = tracer->code;
    uint64_t checked = checked_entries(tracer, value), destination;
    uint64_t entries = MIN(checked ? checked : MAX_ENTRIES, room / value->width);
    /* A long run of other addresses is a table of functions. */
    const uint64_t most_elsewhere = 256;
    for (uint64_t i = 0, elsewhere = 0; i < entries && td_tracer_step(tracer); i++) {
        if (!read_destination(binary, value, i, &destination))
            break;
        TdJump jump = {value->jump, td_code_find(code, destination)};
        if (jump.to != TD_CODE_NONE && code->instructions[jump.to].address == destination) {
            g_array_append_val(jumps, jump);
            elsewhere = 0;
        } else if (!checked || ++elsewhere > most_elsewhere) {
            break;
        }
    }
}

/* A tail call goes to a pointer as it is, and a switch to a sum of two registers. */
static bool jumps_to_a_sum(TdTracer *tracer, uint32_t jump) {
    TdEffect effect = td_tracer_registers(tracer, jump);
    uint32_t writer;
    if (effect.operation != TD_EFFECT_SUM ||
        !td_tracer_writers(tracer, jump, MAX(effect.base, effect.index), 0, &writer, 1))
        return false;
    effect = td_tracer_registers(tracer, writer);
    return effect.operation == TD_EFFECT_SUM && MIN(effect.base, effect.index) != TD_NO_REGISTER;
}

/* Where a table cannot be found or read, its cases are taken to be whatever nothing else reaches.
 * That keeps an interpreter's loop whole. */
static void guess_cases(TdTracer *tracer, const GArray *switches, GArray *jumps) {
    const TdCode *code = tracer->code;
    g_autofree bool *is_target = g_new0(bool, code->n_instructions);
    for (uint32_t i = 0; i < jumps->len; i++)
        is_target[g_array_index(jumps, TdJump, i).to] = true;
    is_target[code->entry] = true;
    for (uint32_t b = 0; b < code->n_blocks; b++) {
        uint32_t at = code->blocks[b].first;
        while (at <= code->blocks[b].last && code->instructions[at].padding && !is_target[at])
            at++;
        if (at > code->blocks[b].last || is_target[at] || td_edge_count(&code->predecessors, b))
            continue;
        for (uint32_t i = 0; i < switches->len && td_tracer_step(tracer); i++)
            g_array_append_vals(jumps, &(TdJump){g_array_index(switches, uint32_t, i), at}, 1);
    }
}

void td_read_jump_tables(const TdCode *code, const TdCodeBinary *binary, GArray *jumps) {
    g_auto(TdTracer) tracer;
    td_tracer_init(&tracer, code);
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Value));
    g_autoptr(GArray) unread = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t b = 0; b < code->n_blocks; b++) {
        uint32_t last = code->blocks[b].last;
        if (code->instructions[last].flow != TD_FLOW_JUMP || code->instructions[last].direct)
            continue;
        Value value;
        if (evaluate(&tracer, last, 0, &value) && value.width) {
            value.jump = last;
            g_array_append_val(found, value);
        } else if (jumps_to_a_sum(&tracer, last)) {
            g_array_append_val(unread, last);
        }
    }
    /* A table ends where the next begins, if not before. */
    g_array_sort(found, by_table);
    g_auto(TdTracer) reader; /* with steps of its own, in case the search used up the first's */
    td_tracer_init(&reader, code);
    const Value *values = (const void *)found->data;
    for (uint32_t i = 0, next = 0; i < found->len; i++) {
        while (next < found->len && values[next].table <= values[i].table)
            next++;
        uint64_t room = next < found->len ? values[next].table - values[i].table : UINT64_MAX;
        uint32_t before = jumps->len;
        read_table(&reader, binary, &values[i], room, jumps);
        if (jumps->len == before)
            g_array_append_val(unread, values[i].jump);
    }
    if (unread->len)
        guess_cases(&reader, unread, jumps);
}
