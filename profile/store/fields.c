#include "profile/store/fields.h"

#include <string.h>

uint32_t td_get_below(TdFields *fields, uint64_t limit) {
    uint64_t value = td_get_number(fields);
    return td_fields_expect(fields, value < limit, TD_OUT_OF_RANGE) ? value : 0;
}

char *td_get_text(TdFields *fields) {
    char *text = (char *)fields->at;
    const uint8_t *nul = memchr(text, '\0', fields->end - fields->at);
    if (!td_fields_expect(fields, nul != NULL, TD_ENDS_EARLY))
        return NULL;
    fields->at = nul + 1;
    return text;
}

TdFields td_get_part(TdFields *fields) {
    uint64_t size = td_get_number(fields);
    if (!td_fields_expect(fields, size <= (size_t)(fields->end - fields->at), TD_ENDS_EARLY))
        size = 0;
    fields->at += size;
    return td_fields_of(fields->at - size, size);
}
