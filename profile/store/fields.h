/* Reads the values inside a section of a saved profile: numbers and text. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* After a fault every read gives 0 or NULL, so a caller need check only before it relies on one. */
typedef struct {
    const uint8_t *at, *end;
    const char *fault; /* the first, or NULL */
} TdFields;

static inline TdFields td_fields_of(const void *bytes, size_t size) {
    return (TdFields){bytes, (const uint8_t *)bytes + size, NULL};
}

/* Sets the fault unless `holds`, and tells whether there is still none. */
static inline bool td_fields_expect(TdFields *fields, bool holds, const char *fault) {
    if (!holds && !fields->fault) {
        fields->fault = fault;
        fields->at = fields->end;
    }
    return !fields->fault;
}

/* Whether there is more to read. */
static inline bool td_fields_remain(const TdFields *fields) {
    return fields->at < fields->end;
}

#define TD_ENDS_EARLY "it ends within a value"
#define TD_OUT_OF_RANGE "a number is out of range"

static inline uint64_t td_get_number(TdFields *fields) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && td_fields_remain(fields); shift += 7) {
        uint8_t byte = *fields->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    td_fields_expect(fields, false,
                     td_fields_remain(fields) ? "a number is too long" : TD_ENDS_EARLY);
    return 0;
}

uint32_t td_get_below(TdFields *fields, uint64_t limit);
/* These point into the section. Text ends in a NUL. A part is a length, and that many bytes. */
char *td_get_text(TdFields *fields);
TdFields td_get_part(TdFields *fields);
