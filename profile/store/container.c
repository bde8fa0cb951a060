#include "profile/store/container.h"

#include "base/error.h"

#include <string.h>
#include <zlib.h>
#include <zstd.h>

enum {
    FORMAT = 2,

    MAGIC_SIZE = sizeof TD_STORE_MAGIC - 1,
    FORMAT_SIZE = 4,
    LENGTH_SIZE = 8,
    ID_SIZE = 4,
    CHECKSUM_SIZE = 4,
    LENGTH_AT = MAGIC_SIZE + FORMAT_SIZE,
    HEADER_SIZE = LENGTH_AT + LENGTH_SIZE,
    SECTION_HEADER_SIZE = ID_SIZE + LENGTH_SIZE,

    COMPRESSION_LEVEL = 3,
    /* Keeps a reader's memory in proportion to the file. Most sections shrink far less,
     * and the writer pads any that shrinks more than this. */
    MOST_EXPANSION = 32,
};

static void set_number(void *at, uint64_t value, size_t size) {
    uint64_t little = GUINT64_TO_LE(value);
    memcpy(at, &little, size);
}

static void append_number(GString *file, uint64_t value, size_t size) {
    g_string_set_size(file, file->len + size);
    set_number(file->str + file->len - size, value, size);
}

static uint64_t number_at(const uint8_t *at, size_t size) {
    uint64_t little = 0;
    memcpy(&little, at, size);
    return GUINT64_FROM_LE(little);
}

static uint64_t checksum(const void *data, size_t size) {
    return crc32_z(0, data, size);
}

void td_container_begin(GString *file) {
    g_string_append(file, TD_STORE_MAGIC);
    append_number(file, FORMAT, FORMAT_SIZE);
    append_number(file, 0, LENGTH_SIZE);
}

void td_container_add(GString *file, TdSectionId id, const GString *content) {
    size_t room = ZSTD_compressBound(content->len);
    g_autofree char *packed = g_malloc0(room);
    size_t size = ZSTD_compress(packed, room, content->str, content->len, COMPRESSION_LEVEL);
    if (ZSTD_isError(size)) /* with room to spare, only for want of memory */
        g_error("cannot compress: %s", ZSTD_getErrorName(size));
    size_t padded = MAX(size, content->len / MOST_EXPANSION);
    memset(packed + size, 0, padded - size);
    append_number(file, id, ID_SIZE);
    append_number(file, padded, LENGTH_SIZE);
    g_string_append_len(file, packed, (gssize)padded);
}

void td_container_end(GString *file) {
    set_number(file->str + LENGTH_AT, file->len + CHECKSUM_SIZE, LENGTH_SIZE);
    append_number(file, checksum(file->str, file->len), CHECKSUM_SIZE);
}

static bool check_envelope(const uint8_t *data, size_t size, GError **error) {
    if (size < MAGIC_SIZE || memcmp(data, TD_STORE_MAGIC, MAGIC_SIZE) != 0)
        return td_fail(error, TD_ERROR_MALFORMED,
                       "not a saved profile, or one damaged by a transfer in text mode");
    if (size < HEADER_SIZE + CHECKSUM_SIZE)
        return td_fail(error, TD_ERROR_MALFORMED, "the saved profile is cut short at %zu bytes",
                       size);
    uint64_t format = number_at(data + MAGIC_SIZE, FORMAT_SIZE);
    uint64_t length = number_at(data + LENGTH_AT, LENGTH_SIZE);
    size_t end = size - CHECKSUM_SIZE;
    bool whole = length == size && checksum(data, end) == number_at(data + end, CHECKSUM_SIZE);
    if (format > FORMAT)
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "the saved profile is %sof format %" G_GUINT64_FORMAT
                       ", which needs a newer version of tdreport (this one reads up to format %d)",
                       whole ? "" : "damaged, or ", format, FORMAT);
    if (size < length)
        return td_fail(error, TD_ERROR_MALFORMED,
                       "the saved profile is damaged: cut short at %zu of its %" G_GUINT64_FORMAT
                       " bytes",
                       size, length);
    if (size > length)
        return td_fail(error, TD_ERROR_MALFORMED,
                       "the saved profile is damaged: more bytes follow its end at offset "
                       "%" G_GUINT64_FORMAT,
                       length);
    if (!whole || format == 0)
        return td_fail(error, TD_ERROR_MALFORMED,
                       "the saved profile is damaged: its checksum does not match");
    return true;
}

bool td_container_open(const uint8_t *data, size_t size, unsigned *format,
                       TdSection sections[TD_N_SECTIONS], GError **error) {
    if (!check_envelope(data, size, error))
        return false;
    *format = number_at(data + MAGIC_SIZE, FORMAT_SIZE);
    memset(sections, 0, TD_N_SECTIONS * sizeof *sections);
    size_t end = size - CHECKSUM_SIZE;
    for (size_t at = HEADER_SIZE; at < end;) {
        size_t body = at + SECTION_HEADER_SIZE;
        uint64_t length = body <= end ? number_at(data + at + ID_SIZE, LENGTH_SIZE) : 0;
        if (body > end || length > end - body)
            return td_fail(error, TD_ERROR_MALFORMED,
                           "the saved profile is damaged: the section at offset %zu runs past "
                           "its end",
                           at);
        /* A later version may add sections that this one can do without. */
        uint64_t id = number_at(data + at, ID_SIZE);
        if (id < TD_N_SECTIONS)
            sections[id] = (TdSection){data + body, length, at};
        at = body + length;
    }
    return true;
}

GBytes *td_section_unpack(const TdSection *section, GError **error) {
    size_t frame_size = ZSTD_findFrameCompressedSize(section->packed, section->size);
    /* zstd's values for "unknown" and "error" are the largest, so they fail here too. */
    uint64_t size = ZSTD_getFrameContentSize(section->packed, section->size);
    if (ZSTD_isError(frame_size) || size / MOST_EXPANSION > section->size) {
        g_set_error(error, TD_ERROR, TD_ERROR_MALFORMED, "it has no zstd frame of a likely size");
        return NULL;
    }
    g_autofree void *content = g_malloc(size + 1);
    size_t got = ZSTD_decompress(content, size, section->packed, frame_size);
    if (ZSTD_isError(got)) {
        g_set_error(error, TD_ERROR, TD_ERROR_MALFORMED, "zstd: %s", ZSTD_getErrorName(got));
        return NULL;
    }
    return g_bytes_new_take(g_steal_pointer(&content), got);
}
