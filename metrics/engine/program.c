#include "metrics/engine/program.h"

#include <math.h>

TdProgram *td_program_new(void) {
    return g_array_new(FALSE, FALSE, sizeof(TdStep));
}

TdStep td_step(TdOp op) {
    return (TdStep){.op = op, .operands = {TD_NONE, TD_NONE, TD_NONE}};
}

uint32_t td_program_add(TdProgram *program, TdStep step) {
    g_array_append_val(program, step);
    return program->len - 1;
}

uint32_t td_program_number(TdProgram *program, double number) {
    TdStep step = td_step(TD_OP_NUMBER);
    step.number = number;
    return td_program_add(program, step);
}

uint32_t td_program_input(TdProgram *program, size_t index) {
    TdStep step = td_step(TD_OP_INPUT);
    step.index = (uint32_t)index;
    return td_program_add(program, step);
}

uint32_t td_program_apply(TdProgram *program, TdOp op, uint32_t a, uint32_t b) {
    return td_program_add(program, (TdStep){.op = op, .operands = {a, b, TD_NONE}});
}

static double unless_missing(double a, double b, double value) {
    return isnan(a) || isnan(b) ? NAN : value;
}

static bool holds(double condition) {
    return condition != 0 && !isnan(condition);
}

/* Inlined into td_program_run(), which runs some hundred times for each row. */
__attribute__((always_inline)) static inline double apply(TdOp op, double a, double b, double c) {
    switch (op) {
    case TD_OP_NOT:
        return unless_missing(a, a, a == 0);
    case TD_OP_ADD:
        return a + b;
    case TD_OP_SUBTRACT:
        return a - b;
    case TD_OP_MULTIPLY:
        return a * b;
    case TD_OP_DIVIDE:
        return b == 0 ? NAN : a / b;
    case TD_OP_SHARE:
        return unless_missing(a, b, b == 0 ? 0 : a / b);
    case TD_OP_MIN:
        return unless_missing(a, b, MIN(a, b));
    case TD_OP_MAX:
        return unless_missing(a, b, MAX(a, b));
    case TD_OP_LESS:
        return unless_missing(a, b, a < b);
    case TD_OP_AT_MOST:
        return unless_missing(a, b, a <= b);
    case TD_OP_EQUAL:
        return unless_missing(a, b, a == b);
    case TD_OP_AND:
        return holds(a) && holds(b);
    case TD_OP_OR:
        return holds(a) || holds(b);
    case TD_OP_CHOOSE:
        return unless_missing(a, a, holds(a) ? b : c);
    default:
        return a;
    }
}

double td_op_value(TdOp op, double a, double b, double c) {
    return apply(op, a, b, c);
}

static double operand(const TdStep *step, size_t which, const double *results) {
    return step->operands[which] == TD_NONE ? NAN : results[step->operands[which]];
}

void td_program_run(const TdProgram *program, const double *inputs, double *results) {
    for (uint32_t at = 0; at < program->len; at++) {
        const TdStep *step = td_program_step(program, at);
        if (step->op == TD_OP_NUMBER)
            results[at] = step->number;
        else if (step->op == TD_OP_INPUT)
            results[at] = inputs[step->index];
        else
            results[at] = apply(step->op, operand(step, 0, results), operand(step, 1, results),
                                operand(step, 2, results));
    }
}

GArray *td_program_trace(const TdProgram *program, uint32_t result) {
    g_autofree bool *reached = g_new0(bool, result + 1);
    reached[result] = true;
    for (uint32_t at = result + 1; at-- > 0;) {
        const TdStep *step = td_program_step(program, at);
        for (size_t i = 0; reached[at] && i < G_N_ELEMENTS(step->operands); i++)
            if (step->operands[i] != TD_NONE)
                reached[step->operands[i]] = true;
    }
    GArray *trace = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t at = 0; at <= result; at++)
        if (reached[at])
            g_array_append_val(trace, at);
    return trace;
}
