/* libbz2 compresses text and restores it. */
#include "bench/traces/programs/input.h"

#include <bzlib.h>

enum {
    SIZE = 1200000
};

int main(void) {
    static char packed[2 * SIZE];
    char *text = read_text(SIZE);
    unsigned packed_size = sizeof packed;
    unsigned size = SIZE;
    require(BZ2_bzBuffToBuffCompress(packed, &packed_size, text, size, 9, 0, 0) == BZ_OK);
    require(BZ2_bzBuffToBuffDecompress(text, &size, packed, packed_size, 0, 0) == BZ_OK);
    free(text);
}
