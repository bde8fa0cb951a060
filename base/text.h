/* Other people's bytes as text that is safe to show. */
#pragma once

#include <stddef.h>

/* Valid UTF-8 on one line, with U+FFFD for whatever could steer a terminal, reorder a line or
 * break XML. The caller frees it. */
char *td_printable(const char *bytes);

/* The length of the UTF-8 byte order mark that `text` starts with, or 0. */
size_t td_byte_order_mark(const char *text);
