/* What an unwinding rule tells about frame pointers. */
#pragma once

#include "symbols/unwind/rule.h"

static inline bool td_rule_saves(const TdFrameRule *rule, uint32_t number) {
    for (uint32_t i = 0; i < rule->n_saved; i++)
        if (rule->saved[i].number == number)
            return true;
    return false;
}

/* Whether the frame pointer leads to this function's caller. On x86-64, an expression finds the
 * frame where the stack was realigned, which needs a frame pointer. */
static inline bool td_rule_keeps_frame_pointer(const TdFrameRule *rule) {
    if (rule->return_register == TD_ARM64_LINK)
        return td_rule_saves(rule, TD_ARM64_FP) && td_rule_saves(rule, TD_ARM64_LINK);
    return td_rule_saves(rule, TD_X86_64_FP) &&
           (rule->frame_address.expression || rule->frame_address.number == TD_X86_64_FP);
}
