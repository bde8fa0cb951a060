/* Unwinding rules that come without an ELF file around them. */
#pragma once

#include "symbols/unwind/rule.h"

/* An .eh_frame section for 64-bit code, in the host's byte order. */
typedef struct {
    const void *bytes;
    size_t size;
    uint64_t address; /* from which its relative addresses count */
    uint16_t machine;
} TdEhFrame;

/* As td_frame_rule_at. */
TdFrameRule *td_eh_frame_rule_at(const TdEhFrame *rules, uint64_t address, bool *damaged);
