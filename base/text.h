/* Other people's bytes as text that is safe to show. */
#pragma once

/* Valid UTF-8 on one line, with U+FFFD for whatever could steer a terminal, reorder a line or
 * break XML. The caller frees it. */
char *td_printable(const char *bytes);
