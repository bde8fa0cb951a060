#include "symbols/jit/map.h"
#include "tests/fuzz/target.h"
#include "tests/symbols/fuzz_file.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    TdResolver *map = td_jit_map_open(fuzz_file(data, size));
    for (uint64_t address = 0; address < 0x2000; address += 0x40) {
        TdSourceFrame frame = {0};
        map->resolve(map, address, 0, &frame, 1);
        g_assert_true(!frame.symbol || strlen(frame.symbol) <= size + sizeof " #digest");
    }
    td_resolver_free(map);
    return 0;
}
