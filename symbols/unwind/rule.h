/* How to get from a function's registers to its caller's, at one instruction. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdint.h>

/* DWARF's numbers for the general registers and the return address, on x86-64 and arm64. */
#define TD_REGISTERS 32

typedef struct {
    const Dwarf_Op *operations;
    size_t count;
} TdExpression;

typedef struct {
    uint32_t number;
    TdExpression place; /* of the caller's value, or the value itself if it ends so */
} TdSavedRegister;

/* One allocation, which g_free releases. Registers that it does not list keep their values. */
typedef struct {
    TdExpression frame_address;
    uint32_t return_register;
    bool is_outermost;
    bool is_signal_frame; /* its caller was interrupted, and made no call */
    uint32_t n_saved;
    TdSavedRegister saved[];
} TdFrameRule;

/* NULL if `cfi` is NULL or does not cover `address`. */
TdFrameRule *td_frame_rule_at(Dwarf_CFI *cfi, uint64_t address);
