/* Reads a file's bytes in its byte order, and never past their end. A read that does not fit gives
 * zeros and sets `overrun`, so that a parser checks once, when it is done. */
#pragma once

#include "reader/format.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const uint8_t *at;
    const uint8_t *end;
    bool swap; /* the file's byte order is not the host's */
    bool overrun;
} TdCursor;

/* The unchecked loads, for offsets that are known to fit. */

static inline uint16_t td_load16(const uint8_t *at, bool swap) {
    uint16_t value;
    memcpy(&value, at, sizeof value);
    return G_UNLIKELY(swap) ? __builtin_bswap16(value) : value;
}

static inline uint32_t td_load32(const uint8_t *at, bool swap) {
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return G_UNLIKELY(swap) ? __builtin_bswap32(value) : value;
}

static inline uint64_t td_load64(const uint8_t *at, bool swap) {
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return G_UNLIKELY(swap) ? __builtin_bswap64(value) : value;
}

static inline TdCursor td_cursor(const void *bytes, size_t size, bool swap) {
    const uint8_t *start = bytes ? bytes : (const uint8_t *)"";
    return (TdCursor){.at = start, .end = start + size, .swap = swap};
}

static inline size_t td_left(const TdCursor *cursor) {
    return (size_t)(cursor->end - cursor->at);
}

/* Steps over `count` items of `size` bytes, and gives the first. NULL if they do not fit. */
static inline const uint8_t *td_take(TdCursor *cursor, uint64_t count, size_t size) {
    const uint8_t *start = cursor->at;
    uint64_t bytes;
    if (G_UNLIKELY(__builtin_mul_overflow(count, size, &bytes) || bytes > td_left(cursor))) {
        cursor->at = cursor->end;
        cursor->overrun = true;
        return NULL;
    }
    cursor->at += bytes;
    return start;
}

static inline uint16_t td_take16(TdCursor *cursor) {
    const uint8_t *at = td_take(cursor, 1, sizeof(uint16_t));
    return at ? td_load16(at, cursor->swap) : 0;
}

static inline uint32_t td_take32(TdCursor *cursor) {
    const uint8_t *at = td_take(cursor, 1, sizeof(uint32_t));
    return at ? td_load32(at, cursor->swap) : 0;
}

static inline uint64_t td_take64(TdCursor *cursor) {
    const uint8_t *at = td_take(cursor, 1, sizeof(uint64_t));
    return at ? td_load64(at, cursor->swap) : 0;
}

/* A cursor over the next `size` bytes; an empty one if they do not fit. */
static inline TdCursor td_take_part(TdCursor *cursor, uint64_t size) {
    const uint8_t *at = td_take(cursor, size, 1);
    return td_cursor(at, at ? size : 0, cursor->swap);
}

/* Text up to a NUL, in place; "" if there is no NUL. */
static inline const char *td_take_text(TdCursor *cursor) {
    const char *text = (const char *)cursor->at;
    return td_take(cursor, strnlen(text, td_left(cursor)) + 1, 1) ? text : "";
}

/* A copy of the text in a padded field of `size` bytes. The caller frees it. */
static inline char *td_take_padded(TdCursor *cursor, uint64_t size) {
    TdCursor field = td_take_part(cursor, size);
    const char *text = (const char *)field.at;
    return g_strndup(text, strnlen(text, td_left(&field)));
}

/* The same for a field that begins with its size, as in perf's features. */
static inline char *td_take_string(TdCursor *cursor) {
    return td_take_padded(cursor, td_take32(cursor));
}

/* The fields of a record's header. */

static inline uint32_t td_record_type(const uint8_t *record, bool swap) {
    return td_load32(record, swap);
}

static inline uint16_t td_record_misc(const uint8_t *record, bool swap) {
    return td_load16(record + 4, swap);
}

static inline uint16_t td_record_size(const uint8_t *record, bool swap) {
    return td_load16(record + 6, swap);
}

/* A word of a whole record. 0 if `at` lies in the header, or the word does not fit. */
static inline uint64_t td_field_at(const uint8_t *record, size_t at, bool swap) {
    bool fits =
        at >= TD_RECORD_HEADER_SIZE && at <= td_record_size(record, swap) - sizeof(uint64_t);
    return fits ? td_load64(record + at, swap) : 0;
}

/* What follows the header of a whole record. */
static inline TdCursor td_record_body(const uint8_t *record, bool swap) {
    return (TdCursor){.at = record + TD_RECORD_HEADER_SIZE,
                      .end = record + td_record_size(record, swap),
                      .swap = swap};
}

/* Steps over a whole record. NULL if there is none. */
static inline const uint8_t *td_take_record(TdCursor *cursor) {
    size_t size =
        td_left(cursor) >= TD_RECORD_HEADER_SIZE ? td_record_size(cursor->at, cursor->swap) : 0;
    return size >= TD_RECORD_HEADER_SIZE ? td_take(cursor, size, 1) : NULL;
}
