/* Maps the input as a binary, then names and unwinds across it. */
#include "symbols/elf/fit.h"
#include "symbols/image.h"
#include "tests/fuzz/target.h"
#include "tests/symbols/fuzz_file.h"

#include <string.h>

enum {
    LAST_OFFSET = 0x800
};

static void check_fit(const uint8_t *data, size_t size) {
    g_autoptr(TdElfFile) file = td_elf_file_from_memory(data, size);
    if (file && !td_elf_fits(file, 0, 0x1000))
        td_elf_restore_offsets(file, 0, 0x1000);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check_fit(data, size);
    TdSymbolOptions options = {.buildid_dir = "/nonexistent"};
    TdResolver *image = td_image_of_binary(&options, &(TdWanted){.path = fuzz_file(data, size)});
    for (uint64_t offset = 0; image->resolve && offset < LAST_OFFSET; offset += 11) {
        TdSourceFrame frames[4] = {0};
        size_t count = image->resolve(image, offset, TD_DETAIL_LINES | TD_DETAIL_INLINES, frames,
                                      G_N_ELEMENTS(frames));
        g_assert_true(count >= 1 && count <= G_N_ELEMENTS(frames));
        for (size_t i = 0; i < count; i++)
            g_assert_true(!frames[i].symbol || strlen(frames[i].symbol) < G_MAXINT);
        g_free(image->frame_rule(image, offset));
    }
    td_resolver_free(image);
    return 0;
}
