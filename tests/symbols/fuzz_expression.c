/* Each three bytes are an operation and two signed operands. The input is the stack as well. */
#include "symbols/unwind/expression.h"
#include "tests/fuzz/target.h"

#include <glib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    size_t count = MIN(size / 3, 256);
    g_autofree Dwarf_Op *operations = g_new(Dwarf_Op, count);
    for (size_t i = 0; i < count; i++)
        operations[i] = (Dwarf_Op){data[3 * i], (Dwarf_Word)(int8_t)data[3 * i + 1],
                                   (Dwarf_Word)(int8_t)data[3 * i + 2], 3 * i};
    TdRegisters registers = {0};
    td_register_set(&registers, 6, UINT64_C(1) << 63);
    td_register_set(&registers, 7, 64);
    TdFrameState state = {&registers, &(TdStackCopy){64, data, size}, 80};
    uint64_t value;
    td_expression_fetch(&(TdExpression){operations, count}, &state, &value);
    return 0;
}
