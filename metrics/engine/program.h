/* Arithmetic as a list of steps, each of which reads only earlier ones. A parsed formula, a model
 * resolved against some events, and a binding's finished code all have this shape. */
#pragma once

#include "base/index.h"

#include <glib.h>
#include <stdbool.h>

typedef enum {
    TD_OP_NUMBER,
    TD_OP_NAME,  /* only in parsed formulas; `index` is its offset in the text */
    TD_OP_INPUT, /* inputs[index] */
    TD_OP_FORM,  /* its operand, remembering that definition `index` took form `number` */
    TD_OP_NOT,
    TD_OP_ADD,
    TD_OP_SUBTRACT,
    TD_OP_MULTIPLY,
    TD_OP_DIVIDE, /* NAN for a zero divisor */
    TD_OP_SHARE,  /* 0 for a zero divisor */
    TD_OP_MIN,
    TD_OP_MAX,
    TD_OP_LESS,
    TD_OP_AT_MOST,
    TD_OP_EQUAL,
    TD_OP_AND,
    TD_OP_OR,
    TD_OP_CHOOSE, /* condition, then, else; a formula may leave out the last */
} TdOp;

typedef struct {
    TdOp op;
    uint32_t operands[3]; /* TD_NONE where there is none */
    uint32_t index;
    double number;
    const char *name;
} TdStep;

typedef GArray TdProgram; /* of TdStep */

TdProgram *td_program_new(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdProgram, g_array_unref)

static inline const TdStep *td_program_step(const TdProgram *program, uint32_t at) {
    return &g_array_index(program, TdStep, at);
}

/* Each of these appends a step and gives its position. */
uint32_t td_program_add(TdProgram *program, TdStep step);
uint32_t td_program_number(TdProgram *program, double number);
uint32_t td_program_input(TdProgram *program, size_t index);
uint32_t td_program_apply(TdProgram *program, TdOp op, uint32_t a, uint32_t b);

/* A step with no operands yet. */
TdStep td_step(TdOp op);

/* The value of an arithmetic step, given those of its operands. NAN spreads. */
double td_op_value(TdOp op, double a, double b, double c);

/* Fills `results`, which has room for every step. */
void td_program_run(const TdProgram *program, const double *inputs, double *results);

/* The positions of `result` and of all the steps that it rests on, rising, as uint32_t. */
GArray *td_program_trace(const TdProgram *program, uint32_t result);
