/* Numbers of seven bits to a byte, lowest first (unsigned LEB128), as in protocol buffers. */
#pragma once

#include <glib.h>
#include <stdint.h>

static inline void td_append_varint(GString *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        g_string_append_c(out, (char)(value | 0x80));
    g_string_append_c(out, (char)value);
}
