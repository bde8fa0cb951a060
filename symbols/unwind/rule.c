#include "symbols/unwind/rule.h"

#include <dwarf.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_EXPRESSION = 256
};

static void pack_expression(TdExpression *expression, Dwarf_Op **room) {
    memcpy(*room, expression->operations, expression->count * sizeof **room);
    expression->operations = *room;
    *room += expression->count;
}

static TdFrameRule *pack(const TdFrameRule *head, const TdSavedRegister *saved) {
    size_t n_operations = head->frame_address.count;
    for (uint32_t i = 0; i < head->n_saved; i++)
        n_operations += saved[i].place.count;
    TdFrameRule *rule =
        g_malloc(sizeof *rule + head->n_saved * sizeof *saved + n_operations * sizeof(Dwarf_Op));
    *rule = *head;
    Dwarf_Op *room = (Dwarf_Op *)&rule->saved[rule->n_saved];
    pack_expression(&rule->frame_address, &room);
    for (uint32_t i = 0; i < rule->n_saved; i++) {
        rule->saved[i] = saved[i];
        pack_expression(&rule->saved[i].place, &room);
    }
    return rule;
}

static TdFrameRule *read_rule(Dwarf_Frame *frame) {
    TdFrameRule head = {0};
    int return_register = dwarf_frame_info(frame, NULL, NULL, &head.is_signal_frame);
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    if (return_register < 0 || return_register >= TD_REGISTERS ||
        dwarf_frame_cfa(frame, &operations, &count) != 0 || count == 0 ||
        count > LONGEST_EXPRESSION)
        return NULL;
    head.return_register = (uint32_t)return_register;
    head.frame_address = (TdExpression){operations, count};

    TdSavedRegister saved[TD_REGISTERS];
    Dwarf_Op simple[TD_REGISTERS][3];
    for (int number = 0; number < TD_REGISTERS; number++) {
        if (dwarf_frame_register(frame, number, simple[number], &operations, &count) != 0 ||
            count > LONGEST_EXPRESSION)
            return NULL;
        /* "Undefined" counts only for the return address: libdw also says it of registers that
         * the function leaves alone, such as rbx. */
        if (count > 0)
            saved[head.n_saved++] = (TdSavedRegister){(uint32_t)number, {operations, count}};
        else if (number == return_register)
            head.is_outermost = operations != NULL;
    }
    return pack(&head, saved);
}

TdFrameRule *td_frame_rule_at(Dwarf_CFI *cfi, uint64_t address) {
    Dwarf_Frame *frame = NULL;
    if (!cfi || dwarf_cfi_addrframe(cfi, address, &frame) != 0)
        return NULL;
    TdFrameRule *rule = read_rule(frame);
    free(frame);
    return rule;
}

TdFrameRule *td_frame_rule_on_entry(bool arm64) {
    Dwarf_Op stack_top = {.atom = DW_OP_bregx, .number = arm64 ? TD_ARM64_SP : TD_X86_64_SP};
    Dwarf_Op before_call = stack_top;
    before_call.number2 = arm64 ? 0 : sizeof(uint64_t);
    TdFrameRule head = {
        .frame_address = {&before_call, 1},
        .return_register = arm64 ? TD_ARM64_LINK : TD_X86_64_RETURN,
        .n_saved = !arm64,
    };
    return pack(&head, &(TdSavedRegister){TD_X86_64_RETURN, {&stack_top, 1}});
}
