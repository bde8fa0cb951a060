#include "symbols/binary.h"
#include "symbols/jit/replay.h"
#include "symbols/space.h"
#include "tests/fuzz/target.h"
#include "tests/symbols/fuzz_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    TdJitDump dump;
    if (!td_jit_dump_read(fuzz_file(data, size), EM_NONE, &dump))
        return 0;
    g_autoptr(GArray) loads = g_array_ref(dump.loads);
    TdBinaryContext context = {.provenance.clock = size % 2 ? TD_CLOCK_MONOTONIC : TD_CLOCK_PERF};
    TdBinary *binary = td_binary_of_jit_dump(&context, "dump", dump.resolver);
    uint64_t versions = 0;
    TdAddressSpace *space = td_address_space_new(&versions);
    TdJitReplays replays = {0};
    td_jit_replays_add(&replays, space, binary, &dump, size % 3);
    for (guint i = 0; i < loads->len; i++) {
        const TdJitLoad *load = &g_array_index(loads, TdJitLoad, i);
        td_jit_replays_advance(&replays, &context.provenance, load->time);
        uint64_t address = load->range.start + (load->range.end - load->range.start) / 2;
        const TdRange *range = td_ranges_find(space->compiled, address);
        if (!range)
            continue;
        TdSourceFrame frame;
        td_binary_resolve(binary, address - range->bias, 0, &frame, 1);
        td_binary_frame_rule(binary, address - range->bias);
    }
    td_jit_replays_clear(&replays);
    td_address_space_free(space);
    td_binary_free(binary);
    return 0;
}
