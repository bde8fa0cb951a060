#include "base/text.h"

#include <glib.h>
#include <stdbool.h>

static bool is_printable(gunichar character) {
    if (character < 0x80)
        return g_ascii_isprint(character);
    GUnicodeType type = g_unichar_type(character);
    return type != G_UNICODE_CONTROL && type != G_UNICODE_FORMAT && type != G_UNICODE_UNASSIGNED &&
           type != G_UNICODE_LINE_SEPARATOR && type != G_UNICODE_PARAGRAPH_SEPARATOR;
}

char *td_printable(const char *bytes) {
    g_autofree char *valid = g_utf8_make_valid(bytes, -1);
    GString *text = g_string_new(NULL);
    const char *kept = valid;
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        if (!is_printable(g_utf8_get_char(at))) {
            g_string_append(g_string_append_len(text, kept, at - kept), "\uFFFD");
            kept = g_utf8_next_char(at);
        }
    }
    return g_string_free(g_string_append(text, kept), FALSE);
}

size_t td_byte_order_mark(const char *text) {
    static const char MARK[] = "\xef\xbb\xbf";
    return g_str_has_prefix(text, MARK) ? sizeof MARK - 1 : 0;
}
