#include "symbols/kernel/kallsyms.h"
#include "tests/fuzz/target.h"
#include "tests/symbols/fuzz_file.h"

static void look_around(TdKallsyms *kallsyms, uint64_t start) {
    for (uint64_t distance = 0; distance < 1 << 22; distance = distance * 2 + 8) {
        TdKernelSymbol symbol;
        if (td_kallsyms_find(kallsyms, start + distance, &symbol))
            g_assert_true(symbol.name[0] && symbol.ordinal > 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(TdKallsyms) kallsyms = td_kallsyms_open(fuzz_file(data, size), true);
    look_around(kallsyms, td_kallsyms_address_of(kallsyms, "_text"));
    look_around(kallsyms, td_kallsyms_module_start(kallsyms, "ext4"));
    look_around(kallsyms, UINT64_MAX - 64);
    return 0;
}
