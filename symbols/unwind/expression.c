#include "symbols/unwind/expression.h"

#include <dwarf.h>

enum {
    DEEPEST_STACK = 64,
    MOST_STEPS = 1024, /* branches can loop */
    BRANCH_SIZE = 3,
};

typedef struct {
    uint64_t values[DEEPEST_STACK];
    size_t depth;
} Operands;

static bool push(Operands *operands, uint64_t value) {
    if (operands->depth == DEEPEST_STACK)
        return false;
    operands->values[operands->depth++] = value;
    return true;
}

static bool pop(Operands *operands, uint64_t *value) {
    if (operands->depth == 0)
        return false;
    *value = operands->values[--operands->depth];
    return true;
}

static bool pick(Operands *operands, uint64_t from_top) {
    return from_top < operands->depth &&
           push(operands, operands->values[operands->depth - 1 - from_top]);
}

static bool push_register(Operands *operands, const TdFrameState *state, uint64_t number,
                          uint64_t offset) {
    uint64_t value;
    return td_register_get(state->registers, number, &value) && push(operands, value + offset);
}

static bool combine(Operands *operands, uint8_t atom, uint64_t a, uint64_t b) {
    int64_t left = (int64_t)a, right = (int64_t)b;
    uint64_t c;
    switch (atom) {
    case DW_OP_plus:
        return push(operands, a + b);
    case DW_OP_minus:
        return push(operands, a - b);
    case DW_OP_mul:
        return push(operands, a * b);
    case DW_OP_div:
        return b && push(operands, right == -1 ? -a : (uint64_t)(left / right));
    case DW_OP_mod:
        return b && push(operands, a % b);
    case DW_OP_and:
        return push(operands, a & b);
    case DW_OP_or:
        return push(operands, a | b);
    case DW_OP_xor:
        return push(operands, a ^ b);
    case DW_OP_shl:
        return push(operands, b < 64 ? a << b : 0);
    case DW_OP_shr:
        return push(operands, b < 64 ? a >> b : 0);
    case DW_OP_shra:
        return push(operands, (uint64_t)(left >> MIN(b, 63)));
    case DW_OP_eq:
        return push(operands, left == right);
    case DW_OP_ne:
        return push(operands, left != right);
    case DW_OP_lt:
        return push(operands, left < right);
    case DW_OP_le:
        return push(operands, left <= right);
    case DW_OP_gt:
        return push(operands, left > right);
    case DW_OP_ge:
        return push(operands, left >= right);
    case DW_OP_swap:
        return push(operands, b) && push(operands, a);
    case DW_OP_rot:
        return pop(operands, &c) && push(operands, b) && push(operands, c) && push(operands, a);
    default:
        return false;
    }
}

static bool transform(Operands *operands, const Dwarf_Op *operation, const TdFrameState *state,
                      uint64_t top) {
    uint64_t value;
    switch (operation->atom) {
    case DW_OP_plus_uconst:
        return push(operands, top + operation->number);
    case DW_OP_deref:
        return td_stack_read(state->stack, top, &value) && push(operands, value);
    case DW_OP_deref_size:
        return operation->number - 1 < sizeof value && td_stack_read(state->stack, top, &value) &&
               push(operands, value & UINT64_MAX >> (64 - 8 * operation->number));
    case DW_OP_drop:
        return true;
    case DW_OP_neg:
        return push(operands, -top);
    case DW_OP_not:
        return push(operands, ~top);
    case DW_OP_abs:
        return push(operands, (int64_t)top < 0 ? -top : top);
    default:
        return pop(operands, &value) && combine(operands, operation->atom, value, top);
    }
}

static bool apply(Operands *operands, const Dwarf_Op *operation, const TdFrameState *state) {
    uint64_t top;
    switch (operation->atom) {
    case DW_OP_call_frame_cfa:
        return state->frame_address && push(operands, state->frame_address);
    case DW_OP_lit0 ... DW_OP_lit31:
        return push(operands, operation->atom - DW_OP_lit0);
    case DW_OP_const1u ... DW_OP_consts:
        return push(operands, operation->number);
    case DW_OP_breg0 ... DW_OP_breg31:
        return push_register(operands, state, operation->atom - DW_OP_breg0, operation->number);
    case DW_OP_bregx:
        return push_register(operands, state, operation->number, operation->number2);
    case DW_OP_regx:
        return push_register(operands, state, operation->number, 0);
    case DW_OP_dup:
        return pick(operands, 0);
    case DW_OP_over:
        return pick(operands, 1);
    case DW_OP_pick:
        return pick(operands, operation->number);
    case DW_OP_nop:
    case DW_OP_stack_value:
        return true;
    default:
        return pop(operands, &top) && transform(operands, operation, state, top);
    }
}

/* The index of the operation that a branch leads to, which may be the end. */
static size_t branch_target(const TdExpression *expression, const Dwarf_Op *branch) {
    uint64_t offset = branch->offset + BRANCH_SIZE + branch->number;
    size_t at = 0;
    while (at < expression->count && expression->operations[at].offset != offset)
        at++;
    return at;
}

bool td_expression_value(const TdExpression *expression, const TdFrameState *state,
                         uint64_t *value) {
    Operands operands;
    operands.depth = 0;
    size_t at = 0;
    for (int steps = 0; at < expression->count && steps < MOST_STEPS; steps++) {
        const Dwarf_Op *operation = &expression->operations[at++];
        uint64_t jump = operation->atom == DW_OP_skip;
        if (!jump && !(operation->atom == DW_OP_bra ? pop(&operands, &jump)
                                                    : apply(&operands, operation, state)))
            return false;
        if (jump)
            at = branch_target(expression, operation);
    }
    return at == expression->count && pop(&operands, value);
}

bool td_expression_fetch(const TdExpression *expression, const TdFrameState *state,
                         uint64_t *value) {
    if (!td_expression_value(expression, state, value))
        return false;
    uint8_t last = expression->operations[expression->count - 1].atom;
    return last == DW_OP_stack_value || last == DW_OP_regx ||
           td_stack_read(state->stack, *value, value);
}
