/* The values inside a section of a saved profile: numbers, lists of numbers and text. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Numbers are written with td_append_varint(). `text` may be NULL. */
void td_put_text(GString *out, const char *text);
/* With their count, so that a later version can add to them. */
void td_put_list(GString *out, const uint64_t *numbers, size_t n);

/* After a fault every read gives 0 or NULL, so a caller need check only before it relies on one. */
typedef struct {
    const uint8_t *at, *end;
    const char *fault; /* the first, or NULL */
} TdFields;

/* Sets the fault unless `holds`, and tells whether there is still none. */
bool td_fields_expect(TdFields *fields, bool holds, const char *fault);

/* Whether there is more to read. */
static inline bool td_fields_remain(const TdFields *fields) {
    return fields->at < fields->end;
}

uint64_t td_get_number(TdFields *fields);
uint32_t td_get_below(TdFields *fields, uint64_t limit);
/* Points into the section. */
char *td_get_text(TdFields *fields);
/* Skips numbers past the first `n`, and leaves alone those that the file lacks. */
void td_get_list(TdFields *fields, uint64_t *numbers, size_t n);
