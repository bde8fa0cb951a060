#include "symbols/unwind/rule.h"

#include <dwarf.h>
#include <glib.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_EXPRESSION = 256,
    LARGEST_FRAME = 1 << 16,
};

static TdFrameRule *new_rule(const TdFrameRule *head, const TdRuleLocation *saved, size_t more) {
    TdFrameRule *rule = g_malloc(sizeof *rule + head->n_saved * sizeof *saved + more);
    *rule = *head;
    memcpy(rule->saved, saved, head->n_saved * sizeof *saved);
    return rule;
}

static size_t expression_size(const TdRuleLocation *place) {
    return place->expression ? sizeof(TdExpression) + place->expression->count * sizeof(Dwarf_Op)
                             : 0;
}

/* Copies the place's expression to `room`, and gives what is left of that. */
static char *keep_expression(TdRuleLocation *place, char *room) {
    if (!place->expression)
        return room;
    TdExpression *copy = (TdExpression *)room;
    copy->count = place->expression->count;
    copy->operations =
        memcpy(copy + 1, place->expression->operations, copy->count * sizeof(Dwarf_Op));
    place->expression = copy;
    return room + expression_size(place);
}

static TdFrameRule *pack(const TdFrameRule *head, const TdRuleLocation *saved) {
    size_t more = expression_size(&head->frame_address);
    for (uint32_t i = 0; i < head->n_saved; i++)
        more += expression_size(&saved[i]);
    TdFrameRule *rule = new_rule(head, saved, more);
    char *room = keep_expression(&rule->frame_address, (char *)&rule->saved[rule->n_saved]);
    for (uint32_t i = 0; i < rule->n_saved; i++)
        room = keep_expression(&rule->saved[i], room);
    return rule;
}

static TdRuleLocation frame_place(const TdExpression *expression) {
    const Dwarf_Op *first = expression->operations;
    if (expression->count == 1 && first->atom == DW_OP_bregx && first->number < TD_REGISTERS)
        return (TdRuleLocation){.number = (uint32_t)first->number,
                                .offset = (int32_t)first->number2};
    return (TdRuleLocation){.expression = expression};
}

static TdRuleLocation saved_place(const TdExpression *expression, uint32_t number) {
    const Dwarf_Op *first = expression->operations;
    if (expression->count == 2 && first->atom == DW_OP_call_frame_cfa &&
        first[1].atom == DW_OP_plus_uconst)
        return (TdRuleLocation){.number = number, .offset = (int32_t)first[1].number};
    return (TdRuleLocation){.number = number, .expression = expression};
}

/* libdw says so of the stack pointer, where it goes without saying. */
static bool is_frame_address(const TdExpression *expression) {
    return expression->count == 2 && expression->operations[0].atom == DW_OP_call_frame_cfa &&
           expression->operations[1].atom == DW_OP_stack_value;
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
    TdExpression frame_expression = {operations, count};
    head.frame_address = frame_place(&frame_expression);
    head.return_register = (uint8_t)return_register;

    TdRuleLocation saved[TD_REGISTERS];
    TdExpression expressions[TD_REGISTERS];
    Dwarf_Op room[TD_REGISTERS][3];
    bool is_x86_64 = return_register == TD_X86_64_RETURN;
    int sp = is_x86_64 ? TD_X86_64_SP : TD_ARM64_SP;
    for (int number = 0; number < (is_x86_64 ? TD_X86_64_RETURN + 1 : TD_REGISTERS); number++) {
        if (dwarf_frame_register(frame, number, room[number], &operations, &count) != 0 ||
            count > LONGEST_EXPRESSION)
            return NULL;
        expressions[number] = (TdExpression){operations, count};
        if (number == sp && is_frame_address(&expressions[number]))
            continue;
        /* "Undefined" counts only for the return address: libdw also says it of registers that
         * the function leaves alone, such as rbx. */
        if (count > 0)
            saved[head.n_saved++] = saved_place(&expressions[number], (uint32_t)number);
        else if (number == return_register)
            head.is_outermost = operations != NULL;
    }
    return pack(&head, saved);
}

TdFrameRule *td_frame_rule_at(Dwarf_CFI *cfi, uint64_t address, bool *damaged) {
    Dwarf_Frame *frame = NULL;
    if (!cfi || dwarf_cfi_addrframe(cfi, address, &frame) != 0)
        return NULL;
    /* libdw makes room for whatever register number it meets, up to 2 GiB each time. */
    *damaged |= malloc_usable_size(frame) > LARGEST_FRAME;
    TdFrameRule *rule = *damaged ? NULL : read_rule(frame);
    free(frame);
    return rule;
}

TdFrameRule *td_frame_rule_on_entry(bool arm64) {
    static const TdFrameRule ARM64 = {.frame_address.number = TD_ARM64_SP,
                                      .return_register = TD_ARM64_LINK};
    static const TdFrameRule X86_64 = {
        .frame_address = {.number = TD_X86_64_SP, .offset = 8},
        .return_register = TD_X86_64_RETURN,
        .n_saved = 1,
    };
    return new_rule(arm64 ? &ARM64 : &X86_64,
                    &(TdRuleLocation){.number = TD_X86_64_RETURN, .offset = -8}, 0);
}
