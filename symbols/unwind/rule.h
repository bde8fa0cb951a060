/* How to get from a function's registers to its caller's, at one instruction. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdint.h>

/* DWARF's numbers. The general registers and the return address all lie below TD_REGISTERS. */
enum {
    TD_X86_64_FP = 6,
    TD_X86_64_SP = 7,
    TD_X86_64_RETURN = 16,
    TD_ARM64_FP = 29,
    TD_ARM64_LINK = 30,
    TD_ARM64_SP = 31,
    TD_REGISTERS = 32,
};

typedef struct {
    const Dwarf_Op *operations;
    size_t count;
} TdExpression;

/* Nearly every place is `offset` from a base, and has no expression. */
typedef struct {
    const TdExpression *expression;
    int32_t offset;
    uint32_t number;
} TdRuleLocation;

/* One allocation, which g_free releases. Registers that it does not list keep their values. */
typedef struct {
    TdRuleLocation frame_address; /* its base is the register `number` */
    uint8_t return_register;
    bool is_outermost;
    bool is_signal_frame; /* its caller was interrupted, and made no call */
    uint32_t n_saved;
    TdRuleLocation saved[]; /* of the register `number`; their base is the frame address */
} TdFrameRule;

/* NULL if `cfi` is NULL or does not cover `address`. Sets `damaged` if it had better not be asked
 * again. */
TdFrameRule *td_frame_rule_at(Dwarf_CFI *cfi, uint64_t address, bool *damaged);

/* The rule of code that has just been called, on arm64 or else on x86-64. */
TdFrameRule *td_frame_rule_on_entry(bool arm64);
