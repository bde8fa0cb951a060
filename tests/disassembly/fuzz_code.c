/* The first byte picks the architecture, and the second the size of a cold part. The rest is both
 * the function and the binary that holds its jump tables. */
#include "disassembly/waiting.h"
#include "tests/fuzz/target.h"

#include <math.h>
#include <string.h>

#define START 0x1000

static bool read_bytes(void *data, uint64_t address, void *bytes, size_t size) {
    const TdCodePart *all = data;
    if (size > all->size || address - START > all->size - size)
        return false;
    memcpy(bytes, all->bytes + (address - START), size);
    return true;
}

static bool never_returns(void *data G_GNUC_UNUSED, uint64_t address) {
    return address % 8 == 0;
}

static void check_instructions(const TdCode *code, size_t size) {
    uint64_t address = START;
    for (uint32_t i = 0; i < code->n_instructions; i++) {
        g_assert_true(code->instructions[i].address == address);
        address += code->instructions[i].size;
        g_assert_true(td_code_find(code, address - 1) == i);
        const TdBasicBlock *block = &code->blocks[code->block_of[i]];
        g_assert_true(block->first <= i && i <= block->last);
        g_autofree char *text = td_code_text(code, i);
        g_assert_true(text[0] && !strpbrk(text, "\t\n"));
    }
    g_assert_true(address == START + size);
}

static void check_loops(const TdCode *code) {
    for (uint32_t i = 0; i < code->n_loops; i++) {
        const TdLoop *loop = &code->loops[i];
        g_assert_true(td_code_loop_of(code, loop->header) == i);
        g_assert_true(td_code_loop_of(code, loop->test) == i);
        if (loop->parent == TD_CODE_NONE)
            g_assert_true(loop->depth == 1);
        else
            g_assert_true(loop->parent < i && loop->depth == code->loops[loop->parent].depth + 1);
    }
}

static void check_charges(const TdCode *code) {
    g_autofree uint64_t *samples = g_new(uint64_t, code->n_instructions);
    g_autofree double *sums = g_new0(double, code->n_instructions);
    for (uint32_t i = 0; i < code->n_instructions; i++)
        samples[i] = code->instructions[i].address % 5;
    g_autoptr(GArray) charges = td_code_charge(code, samples);
    for (unsigned i = 0; i < charges->len; i++) {
        TdCharge charge = g_array_index(charges, TdCharge, i);
        g_assert_true(charge.charged < code->n_instructions && charge.fraction > 0);
        sums[charge.sampled] += charge.fraction;
    }
    for (uint32_t i = 0; i < code->n_instructions; i++)
        g_assert_true(fabs(sums[i] - (samples[i] != 0)) < 1e-9);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const architectures[] = {"x86_64", "aarch64", "i686"};
    if (size < 3)
        return 0;
    TdCodePart all = {START, data + 2, size - 2};
    size_t cold = data[1] % all.size;
    TdCodePart parts[] = {{START + cold, all.bytes + cold, all.size - cold},
                          {START, all.bytes, cold}};
    g_autoptr(TdCode) code = td_code_new(architectures[data[0] % 3], parts, 2,
                                         &(TdCodeBinary){read_bytes, never_returns, &all}, NULL);
    check_instructions(code, all.size);
    check_loops(code);
    check_charges(code);
    return 0;
}
