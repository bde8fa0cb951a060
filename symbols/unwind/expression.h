/* DWARF expressions, evaluated on a sampled thread's registers and its copy of the stack. */
#pragma once

#include "symbols/unwind/rule.h"

#include <glib.h>
#include <string.h>

typedef struct {
    uint64_t values[TD_REGISTERS];
    uint32_t known; /* a bit for each */
} TdRegisters;

typedef struct {
    uint64_t start;
    const uint8_t *bytes;
    size_t size;
} TdStackCopy;

static inline bool td_register_get(const TdRegisters *registers, uint64_t number, uint64_t *value) {
    if (number >= TD_REGISTERS || !(registers->known >> number & 1))
        return false;
    *value = registers->values[number];
    return true;
}

static inline void td_register_set(TdRegisters *registers, uint32_t number, uint64_t value) {
    registers->values[number] = value;
    registers->known |= UINT32_C(1) << number;
}

/* Reads a little-endian word. False outside the copy. */
static inline bool td_stack_read(const TdStackCopy *stack, uint64_t address, uint64_t *value) {
    if (stack->size < sizeof *value || address - stack->start > stack->size - sizeof *value)
        return false;
    memcpy(value, stack->bytes + (address - stack->start), sizeof *value);
    *value = GUINT64_FROM_LE(*value);
    return true;
}

typedef struct {
    const TdRegisters *registers;
    const TdStackCopy *stack;
    uint64_t frame_address; /* 0 while it is being worked out */
} TdFrameState;

/* These give false if the expression is faulty, or needs what the sample does not hold. */
bool td_expression_value(const TdExpression *expression, const TdFrameState *state,
                         uint64_t *value);
/* What is stored at the place that the expression describes. */
bool td_expression_fetch(const TdExpression *expression, const TdFrameState *state,
                         uint64_t *value);
