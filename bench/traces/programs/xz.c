/* liblzma compresses text, with as many threads as the argument says. */
#include "bench/traces/programs/input.h"

#include <lzma.h>

enum {
    SIZE = 1500000
};

int main(int argc, char **argv) {
    require(argc == 2);
    static uint8_t packed[2 * SIZE];
    lzma_mt options = {.threads = strtol(argv[1], NULL, 10), .check = LZMA_CHECK_CRC64};
    options.preset = options.threads == 1 ? 6 : 3;
    options.block_size = SIZE / options.threads + 1;
    lzma_stream stream = {.next_in = (uint8_t *)read_text(SIZE),
                          .avail_in = SIZE,
                          .next_out = packed,
                          .avail_out = sizeof packed};
    lzma_ret status = options.threads == 1
                          ? lzma_easy_encoder(&stream, options.preset, options.check)
                          : lzma_stream_encoder_mt(&stream, &options);
    while (status == LZMA_OK)
        status = lzma_code(&stream, LZMA_FINISH);
    lzma_end(&stream);
    return status != LZMA_STREAM_END;
}
