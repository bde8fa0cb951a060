#include "profile/store/fields.h"

#include "base/varint.h"

#include <string.h>

static const char ENDS_EARLY[] = "it ends within a value";

void td_put_text(GString *out, const char *text) {
    td_append_varint(out, text != NULL);
    if (text)
        g_string_append_len(out, text, (gssize)strlen(text) + 1);
}

void td_put_list(GString *out, const uint64_t *numbers, size_t n) {
    td_append_varint(out, n);
    for (size_t i = 0; i < n; i++)
        td_append_varint(out, numbers[i]);
}

bool td_fields_expect(TdFields *fields, bool holds, const char *fault) {
    if (!holds && !fields->fault) {
        fields->fault = fault;
        fields->at = fields->end;
    }
    return !fields->fault;
}

uint64_t td_get_number(TdFields *fields) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && td_fields_remain(fields); shift += 7) {
        uint8_t byte = *fields->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    td_fields_expect(fields, false, td_fields_remain(fields) ? "a number is too long" : ENDS_EARLY);
    return 0;
}

uint32_t td_get_below(TdFields *fields, uint64_t limit) {
    uint64_t value = td_get_number(fields);
    return td_fields_expect(fields, value < limit, "a number is out of range") ? value : 0;
}

char *td_get_text(TdFields *fields) {
    if (!td_get_below(fields, 2))
        return NULL;
    char *text = (char *)fields->at;
    const uint8_t *nul = memchr(text, '\0', fields->end - fields->at);
    if (!td_fields_expect(fields, nul != NULL, ENDS_EARLY))
        return NULL;
    fields->at = nul + 1;
    return text;
}

void td_get_list(TdFields *fields, uint64_t *numbers, size_t n) {
    uint64_t held = td_get_number(fields);
    for (uint64_t i = 0; i < held && !fields->fault; i++) {
        uint64_t value = td_get_number(fields);
        if (i < n)
            numbers[i] = value;
    }
}
