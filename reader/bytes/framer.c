#include "reader/bytes/framer.h"

#include "base/error.h"

#include <inttypes.h>
#include <zstd.h>

/* Stack dumps that are mostly zeros shrink some hundreds of times; zstd can reach 32,768. */
#define MAX_EXPANSION 4096
#define FREE_EXPANSION (256 * TD_MIB)

/* Records differ, in their times at least, so each takes some bytes however it is compressed. */
#define MAX_RECORDS_PER_BYTE 1
#define FREE_RECORDS (1U << 23)

/* The bytes of a block that are not yet framed. */
typedef struct {
    TdReadBlock *block;
    size_t at;
    size_t end;
} Window;

struct TdFramer {
    const TdRecordSpan *section;
    TdReadBlockPool *pool;
    bool swap;
    bool truncated;

    Window file;
    uint64_t read_offset; /* of the byte after the window */

    /* All compressed records of a file are one zstd stream, and may end inside a record. */
    Window unpacked;
    ZSTD_DStream *zstd;
    ZSTD_inBuffer packed; /* within the file's window */
    bool unpacking;
    uint64_t packed_offset;
    uint64_t packed_total;
    uint64_t unpacked_total;
    uint64_t unpacked_records;
};

void td_prefix_place(GError **error, const TdRecordSpan *section, uint64_t offset) {
    g_prefix_error(error, "offset %" PRIu64 ": ", offset);
    if (section->name)
        g_prefix_error(error, "%s: ", section->name);
}

TdFramer *td_framer_new(const TdRecordSpan *section, bool swap, TdReadBlockPool *pool) {
    TdFramer *framer = g_new(TdFramer, 1);
    *framer = (TdFramer){
        .section = section,
        .pool = pool,
        .swap = swap,
        .truncated = section->unfinished,
        .read_offset = section->start,
    };
    return framer;
}

void td_framer_free(TdFramer *framer) {
    g_clear_pointer(&framer->file.block, td_read_block_unref);
    g_clear_pointer(&framer->unpacked.block, td_read_block_unref);
    ZSTD_freeDStream(framer->zstd);
    g_free(framer);
}

bool td_framer_truncated(const TdFramer *framer) {
    return framer->truncated;
}

static size_t window_size(const Window *window) {
    return window->end - window->at;
}

/* The offset of the window's first byte, or of the compressed record that it came from. */
static uint64_t offset_of(const TdFramer *framer, const Window *window) {
    return window == &framer->file ? framer->read_offset - window_size(window)
                                   : framer->packed_offset;
}

/* Bytes that were framed may still be in use, so a full block is left and never overwritten. */
static void make_room(Window *window, TdReadBlockPool *pool) {
    if (window->block && window->end < TD_READ_BLOCK_SIZE)
        return;
    Window fresh = {.block = td_read_block_new(pool), .end = window_size(window)};
    if (window->block) {
        memcpy(fresh.block->bytes, window->block->bytes + window->at, fresh.end);
        td_read_block_unref(window->block);
    }
    *window = fresh;
}

static bool unpack_more(TdFramer *framer, GError **error) {
    Window *window = &framer->unpacked;
    make_room(window, framer->pool);
    ZSTD_outBuffer out = {window->block->bytes, TD_READ_BLOCK_SIZE, window->end};
    size_t result = ZSTD_decompressStream(framer->zstd, &out, &framer->packed);
    if (ZSTD_isError(result))
        return td_fail(error, TD_ERROR_MALFORMED, "cannot decompress the record: %s",
                       ZSTD_getErrorName(result));
    /* zstd may hold more output for as long as it fills the buffer. */
    framer->unpacking = framer->packed.pos < framer->packed.size || out.pos == out.size;
    framer->unpacked_total += out.pos - window->end;
    window->end = out.pos;
    if (framer->unpacked_total > FREE_EXPANSION + framer->packed_total * MAX_EXPANSION ||
        framer->unpacked_records > FREE_RECORDS + framer->packed_total * MAX_RECORDS_PER_BYTE)
        return td_fail(error, TD_ERROR_LIMIT,
                       "compressed data expands past the limit of %d times, or %d record a byte",
                       MAX_EXPANSION, MAX_RECORDS_PER_BYTE);
    return true;
}

static bool is_compressed(uint32_t type) {
    return type == TD_PERF_COMPRESSED || type == TD_PERF_COMPRESSED2;
}

/* `size` is less than the record's if the file's end cut it. */
static bool start_unpacking(TdFramer *framer, const TdRawRecord *frame, size_t size,
                            GError **error) {
    TdCursor body = td_cursor(frame->bytes, size, framer->swap);
    bool padded = td_take32(&body) == TD_PERF_COMPRESSED2;
    td_take16(&body);
    bool cut = td_take16(&body) > size;
    uint64_t packed_size = padded ? td_take64(&body) : td_left(&body);
    if (!cut && (body.overrun || packed_size > td_left(&body)))
        return td_fail(error, TD_ERROR_MALFORMED, "compressed data is longer than its record");
    if (frame->unpacked)
        return td_fail(error, TD_ERROR_MALFORMED, "a compressed record holds another");
    if (!framer->zstd)
        framer->zstd = ZSTD_createDStream();
    framer->packed = (ZSTD_inBuffer){body.at, MIN(packed_size, td_left(&body)), 0};
    framer->packed_total += framer->packed.size;
    framer->packed_offset = frame->offset;
    framer->unpacking = framer->packed.size > 0;
    return true;
}

/* At the section's end. A compressed record that was cut may still hold whole ones. */
static bool salvage(TdFramer *framer, GError **error) {
    Window *file = &framer->file;
    size_t size = window_size(file);
    TdRawRecord rest = {.bytes = file->block->bytes + file->at, .offset = offset_of(framer, file)};
    bool short_of_end =
        framer->section->end != TD_UNKNOWN_END && framer->read_offset < framer->section->end;
    framer->truncated |= size || window_size(&framer->unpacked) || short_of_end;
    file->at = file->end;
    return size > TD_RECORD_HEADER_SIZE &&
           is_compressed(td_record_type(rest.bytes, framer->swap)) &&
           start_unpacking(framer, &rest, size, error);
}

/* False at the end of the section. */
static bool read_more(TdFramer *framer, GError **error) {
    const TdRecordSpan *section = framer->section;
    Window *file = &framer->file;
    make_room(file, framer->pool);
    size_t wanted = MIN(TD_READ_BLOCK_SIZE - file->end, section->end - framer->read_offset);
    gssize got = td_input_read(section->input, framer->read_offset, file->block->bytes + file->end,
                               wanted, error);
    if (got <= 0)
        return got == 0 && salvage(framer, error);
    file->end += got;
    framer->read_offset += got;
    return true;
}

/* A payload that the file's end cuts leaves nothing more to frame. */
static bool skip_payload(TdFramer *framer, uint64_t size, GError **error) {
    Window *file = &framer->file;
    size_t at_hand = MIN(size, window_size(file));
    file->at += at_hand;
    size -= at_hand;
    if (size == 0)
        return true;
    uint64_t room = MIN(framer->section->end, (uint64_t)INT64_MAX) - framer->read_offset;
    framer->read_offset += MIN(size, room);
    uint8_t last;
    gssize got = td_input_read(framer->section->input, framer->read_offset - 1, &last, 1, error);
    framer->truncated |= got == 0 || size > room;
    return got >= 0;
}

/* simpleperf's tracing data is inside its record, which is therefore longer than perf's. */
static uint64_t payload_size(const uint8_t *record, uint32_t type, bool swap) {
    TdCursor body = td_record_body(record, swap);
    if (type == TD_PERF_AUXTRACE)
        return td_take64(&body);
    return td_left(&body) <= sizeof(uint64_t) ? td_take32(&body) : 0;
}

/* False if the window does not begin with a whole record. */
static inline bool take_frame(TdFramer *framer, Window *window, TdRawRecord *frame) {
    if (window_size(window) < TD_RECORD_HEADER_SIZE)
        return false;
    const uint8_t *bytes = window->block->bytes + window->at;
    size_t size = td_record_size(bytes, framer->swap);
    if (size > window_size(window))
        return false;
    *frame = (TdRawRecord){
        .bytes = bytes,
        .block = window->block,
        .offset = offset_of(framer, window),
        .unpacked = window != &framer->file,
    };
    window->at += size;
    framer->unpacked_records += frame->unpacked;
    return true;
}

static bool next_frame(TdFramer *framer, TdRawRecord *frame, GError **error) {
    for (;;) {
        Window *window = framer->unpacking ? &framer->unpacked : &framer->file;
        if (take_frame(framer, &framer->unpacked, frame) || take_frame(framer, window, frame))
            return true;
        frame->offset = offset_of(framer, window);
        if (!(framer->unpacking ? unpack_more(framer, error) : read_more(framer, error)))
            return false;
    }
}

static bool next_plain_frame(TdFramer *framer, TdRawRecord *frame, GError **error) {
    while (next_frame(framer, frame, error)) {
        unsigned size = td_record_size(frame->bytes, framer->swap);
        if (size < TD_RECORD_HEADER_SIZE && framer->section->unfinished)
            return false;
        if (size < TD_RECORD_HEADER_SIZE)
            return td_fail(error, TD_ERROR_MALFORMED,
                           "a record gives its size as %u, less than its header's", size);
        uint32_t type = td_record_type(frame->bytes, framer->swap);
        if ((type == TD_PERF_AUXTRACE || type == TD_PERF_TRACING_DATA) && !frame->unpacked) {
            frame->payload_size = payload_size(frame->bytes, type, framer->swap);
            return skip_payload(framer, frame->payload_size, error);
        }
        if (!is_compressed(type))
            return true;
        if (!start_unpacking(framer, frame, size, error))
            return false;
    }
    return false;
}

bool td_framer_next(TdFramer *framer, TdRawRecord *frame, GError **error) {
    if (next_plain_frame(framer, frame, error))
        return true;
    td_prefix_place(error, framer->section, frame->offset);
    return false;
}

TdCursor td_framer_rest(const TdFramer *framer, const TdRawRecord *frame) {
    const Window *window = frame->unpacked ? &framer->unpacked : &framer->file;
    return td_cursor(window->block->bytes + window->at, window_size(window), framer->swap);
}

void td_framer_pass(TdFramer *framer, const TdRawRecord *frame, size_t n_records, size_t size) {
    (frame->unpacked ? &framer->unpacked : &framer->file)->at += size;
    framer->unpacked_records += frame->unpacked ? n_records : 0;
}
