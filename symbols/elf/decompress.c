#include "symbols/elf/decompress.h"

#define ZLIB_CONST
#include <glib.h>
#include <lzma.h>
#include <stdbool.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    SIZE_LIMIT = 1 << 30,
    USUAL_RATIO = 8,
};

typedef enum {
    DONE,
    NEEDS_ROOM,
    DAMAGED,
} Outcome;

/* `room` becomes the size of the contents when they are done. */
typedef Outcome (*Decoder)(const void *in, size_t size, void *out, size_t *room);

static Outcome decode_xz(const void *in, size_t size, void *out, size_t *room) {
    uint64_t memory_limit = SIZE_LIMIT;
    size_t read = 0, written = 0;
    lzma_ret result =
        lzma_stream_buffer_decode(&memory_limit, 0, NULL, in, &read, size, out, &written, *room);
    *room = written;
    return result == LZMA_OK ? DONE : result == LZMA_BUF_ERROR ? NEEDS_ROOM : DAMAGED;
}

static Outcome decode_zstd(const void *in, size_t size, void *out, size_t *room) {
    *room = ZSTD_decompress(out, *room, in, size);
    if (!ZSTD_isError(*room))
        return DONE;
    return ZSTD_getErrorCode(*room) == ZSTD_error_dstSize_tooSmall ? NEEDS_ROOM : DAMAGED;
}

static Outcome decode_gzip(const void *in, size_t size, void *out, size_t *room) {
    z_stream stream = {
        .next_in = in, .avail_in = (uInt)size, .next_out = out, .avail_out = (uInt)*room};
    if (inflateInit2(&stream, MAX_WBITS + 16) != Z_OK)
        return DAMAGED;
    int result = inflate(&stream, Z_FINISH);
    inflateEnd(&stream);
    *room = stream.total_out;
    return result == Z_STREAM_END ? DONE : stream.avail_out == 0 ? NEEDS_ROOM : DAMAGED;
}

static Decoder decoder_for(const void *bytes, size_t size) {
    if (size < 4 || size > SIZE_LIMIT)
        return NULL;
    if (memcmp(bytes, "\3757zX", 4) == 0)
        return decode_xz;
    if (memcmp(bytes, "\x28\xb5\x2f\xfd", 4) == 0)
        return decode_zstd;
    return memcmp(bytes, "\x1f\x8b", 2) == 0 ? decode_gzip : NULL;
}

void *td_decompress(const void *bytes, size_t size, size_t *full_size) {
    Decoder decode = decoder_for(bytes, size);
    Outcome outcome = decode ? NEEDS_ROOM : DAMAGED;
    for (size_t room = size; outcome == NEEDS_ROOM && room < SIZE_LIMIT;) {
        *full_size = room = MIN(room * USUAL_RATIO, SIZE_LIMIT);
        g_autofree void *contents = g_try_malloc(room);
        outcome = contents ? decode(bytes, size, contents, full_size) : DAMAGED;
        if (outcome == DONE)
            return g_realloc(g_steal_pointer(&contents), *full_size);
    }
    return NULL;
}
