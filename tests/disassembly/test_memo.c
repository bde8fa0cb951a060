/* What is remembered of an instruction's head must be what LLVM says of the whole. */
#include "disassembly/disassembler.h"

enum {
    LONGEST = 15,
    TAILS = 3, /* for each start */
};

static char *describe(TdInstruction it, TdEffect effect) {
    return g_strdup_printf(
        "%u %u %u %" G_GINT64_MODIFIER "x %d%d%d%d%d%d%d%d%d%d%d %u, %u %x %x %d %d %u %u %d",
        it.size, it.kind, it.flow, it.target, it.direct, it.reads_memory, it.writes_memory,
        it.computes, it.float_arithmetic, it.packed, it.padding, it.junk, it.repeats, it.fuses,
        it.multiplies, it.vector_bits, effect.operation, effect.written, effect.read, effect.base,
        effect.index, effect.shift, effect.width, effect.is_signed);
}

static void check(TdDisassembler *disassembler, TdCodePart from) {
    TdEffect remembered, fresh;
    TdInstruction ours = td_disassemble(disassembler, from, &remembered);
    TdInstruction theirs = td_disassemble_afresh(disassembler, from, &fresh);
    g_autofree char *found = describe(ours, remembered), *expected = describe(theirs, fresh);
    if (!g_str_equal(found, expected))
        g_error("%s: %s, but %s", td_disassemble_text(disassembler, from), found, expected);
}

/* Random instructions, each of which comes again at other addresses and with other last bytes. */
static void test_random_bytes(const void *arch) {
    static const char *const starts[] = {
        "",
        "\x48",
        "\x66",
        "\x67",
        "\xf0",
        "\xf3",
        "\x0f",
        "\x66\x0f",
        "\xf2\x0f",
        "\x66\x0f\x38",
        "\x66\x0f\x3a",
        "\x0f\x0f",
        "\xc5\xf9",
        "\xc4\xe2\x79",
        "\xc4\xe3\x79",
        "\x8f\xe8\x78",
        "\x62\xf1\x7c\x48",
        "\x62\xf3\x7d\x48",
    };
    TdDisassembler *disassembler = td_disassembler_for(arch, NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t n = 0; n < (g_test_thorough() ? 1000000 : 10000); n++) {
        uint8_t bytes[LONGEST + 1];
        size_t kept = g_strlcpy((char *)bytes, starts[n % G_N_ELEMENTS(starts)], sizeof bytes);
        for (size_t tail = 0; tail <= TAILS; tail++) {
            for (size_t i = kept + tail; i < LONGEST; i++)
                bytes[i] = tail == 0 || g_rand_int(random) % 4 ? g_rand_int(random) : 0;
            check(disassembler, (TdCodePart){g_rand_int(random), bytes, LONGEST});
        }
        check(disassembler, (TdCodePart){0, bytes, 1 + g_rand_int(random) % 6});
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/memo/x86_64", "x86_64", test_random_bytes);
    g_test_add_data_func("/memo/i686", "i686", test_random_bytes);
    g_test_add_data_func("/memo/aarch64", "aarch64", test_random_bytes);
    return g_test_run();
}
