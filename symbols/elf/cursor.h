/* Reads a section's bytes in its file's byte order. A read past the end gives 0 and sets `failed`,
 * so a parser need only check once, before it uses what it read. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const uint8_t *at;
    size_t left;
    bool big_endian;
    bool failed;
} TdElfCursor;

static inline void td_elf_skip(TdElfCursor *cursor, uint64_t size) {
    if (size > cursor->left) {
        cursor->failed = true;
        cursor->left = 0;
    } else if (size) {
        cursor->at += size;
        cursor->left -= size;
    }
}

/* A copy that starts `offset` bytes further on. */
static inline TdElfCursor td_elf_from(TdElfCursor cursor, uint64_t offset) {
    td_elf_skip(&cursor, offset);
    return cursor;
}

/* The next `size` bytes, as a cursor of their own. */
static inline TdElfCursor td_elf_take(TdElfCursor *cursor, uint64_t size) {
    TdElfCursor part = *cursor;
    td_elf_skip(cursor, size);
    part.failed = cursor->failed;
    part.left = part.failed ? 0 : size;
    return part;
}

/* An unsigned number of up to 8 bytes. */
static inline uint64_t td_elf_number(TdElfCursor *cursor, size_t size) {
    TdElfCursor bytes = td_elf_take(cursor, size);
    uint64_t value = 0;
    if (bytes.failed || size == 0 || size > sizeof value)
        return 0;
    memcpy(&value, bytes.at, size);
    return bytes.big_endian ? GUINT64_FROM_BE(value) >> (64 - 8 * size) : GUINT64_FROM_LE(value);
}

static inline uint64_t td_elf_number_at(TdElfCursor cursor, uint64_t offset, size_t size) {
    td_elf_skip(&cursor, offset);
    return td_elf_number(&cursor, size);
}

/* Unsigned LEB128. */
static inline uint64_t td_elf_varint(TdElfCursor *cursor) {
    uint64_t value = 0, byte = 0x80;
    for (unsigned shift = 0; byte & 0x80 && shift < 64; shift += 7) {
        byte = td_elf_number(cursor, 1);
        value |= (byte & 0x7f) << shift;
    }
    return value;
}

/* NULL unless it ends within the bytes. */
static inline const char *td_elf_string(TdElfCursor *cursor) {
    const uint8_t *start = cursor->at, *end = cursor->left ? memchr(start, 0, cursor->left) : NULL;
    td_elf_skip(cursor, end ? (size_t)(end - start) + 1 : UINT64_MAX);
    return end ? (const char *)start : NULL;
}

static inline const char *td_elf_string_at(TdElfCursor cursor, uint64_t offset) {
    td_elf_skip(&cursor, offset);
    return td_elf_string(&cursor);
}
