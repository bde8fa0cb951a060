/* libzstd compresses text at three levels, and restores it. */
#include "bench/traces/programs/input.h"

#include <zstd.h>

enum {
    SIZE = 1500000
};

int main(void) {
    static char packed[2 * SIZE];
    char *text = read_text(SIZE);
    for (int level = 1; level < 16; level += 6) {
        size_t packed_size = ZSTD_compress(packed, sizeof packed, text, SIZE, level);
        require(ZSTD_decompress(text, SIZE, packed, packed_size) == SIZE);
    }
    free(text);
}
