/* DWARF expressions, with results worked out from the standard's definitions. */
#include "symbols/unwind/expression.h"

#include <dwarf.h>
#include <glib.h>

#define OP(name, ...) ((Dwarf_Op){.atom = DW_OP_##name, __VA_ARGS__})
#define EXPRESSION(...)                                                                            \
    (&(TdExpression){(Dwarf_Op[]){__VA_ARGS__},                                                    \
                     sizeof((Dwarf_Op[]){__VA_ARGS__}) / sizeof(Dwarf_Op)})

enum {
    RSP = 7,
    RIP = 16,
    STACK = 0x7000,
    FAILED = 0xbad,
};

static uint64_t fetch(const TdExpression *expression, uint64_t rip) {
    static const uint8_t BYTES[16] = {0x11, 0x22, [8] = 0x33};
    TdRegisters registers = {0};
    td_register_set(&registers, RSP, STACK);
    td_register_set(&registers, RIP, rip);
    TdFrameState state = {&registers, &(TdStackCopy){STACK, BYTES, sizeof BYTES}, STACK + 16};
    uint64_t value;
    return td_expression_fetch(expression, &state, &value) ? value : FAILED;
}

static void assert_gives(const TdExpression *expression, uint64_t expected) {
    g_assert_cmphex(fetch(expression, 0), ==, expected);
}

/* GNU ld's rule for lazy stubs, which push a word in their last five bytes. */
static void test_plt_frame_address(void) {
    const TdExpression *rule =
        EXPRESSION(OP(breg7, .number = 8), OP(breg16), OP(lit15), OP(and), OP(lit11), OP(ge),
                   OP(lit3), OP(shl), OP(plus), OP(stack_value));
    g_assert_cmphex(fetch(rule, 0x1036), ==, STACK + 8);
    g_assert_cmphex(fetch(rule, 0x103b), ==, STACK + 16);
}

static void test_places_and_values(void) {
    assert_gives(EXPRESSION(OP(call_frame_cfa), OP(plus_uconst, .number = -8)), 0x33);
    assert_gives(EXPRESSION(OP(regx, .number = RSP)), STACK);
    assert_gives(EXPRESSION(OP(breg7), OP(deref_size, .number = 1), OP(stack_value)), 0x11);
    assert_gives(
        EXPRESSION(OP(lit1), OP(lit2), OP(lit7), OP(rot), OP(minus), OP(mul), OP(stack_value)), -7);
    assert_gives(EXPRESSION(OP(consts, .number = -9), OP(lit2), OP(div), OP(stack_value)), -4);
    assert_gives(EXPRESSION(OP(lit5), OP(lit1, .offset = 1), OP(bra, .number = 1, .offset = 2),
                            OP(neg, .offset = 5), OP(stack_value, .offset = 6)),
                 5);
}

static void test_faults(void) {
    assert_gives(EXPRESSION(OP(breg7, .number = 9)), FAILED);
    assert_gives(EXPRESSION(OP(breg7, .number = -1)), FAILED);
    assert_gives(EXPRESSION(OP(breg3), OP(stack_value)), FAILED);
    assert_gives(EXPRESSION(OP(lit1), OP(plus), OP(stack_value)), FAILED);
    assert_gives(EXPRESSION(OP(lit1), OP(lit0), OP(div), OP(stack_value)), FAILED);
    assert_gives(EXPRESSION(OP(skip, .number = -3), OP(lit1, .offset = 3)), FAILED);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/expressions/plt-frame-address", test_plt_frame_address);
    g_test_add_func("/expressions/places-and-values", test_places_and_values);
    g_test_add_func("/expressions/faults", test_faults);
    return g_test_run();
}
