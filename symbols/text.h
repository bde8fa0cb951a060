/* The lines and fields of kallsyms and of JIT maps. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define TD_LARGEST_SYMBOL_TEXT ((size_t)1 << 30)

static inline char *td_skip_blanks(char *at) {
    while (*at == ' ' || *at == '\t')
        at++;
    return at;
}

/* Ends the line at `*next` with a NUL in place of its line end and trailing blanks, and moves on to
 * the following one. There must be a NUL at `end`. */
static inline char *td_take_line(char **next, char *end) {
    char *line = *next;
    char *stop = line + strcspn(line, "\r\n");
    *next = stop < end ? stop + 1 : end;
    while (stop > line && (stop[-1] == ' ' || stop[-1] == '\t'))
        stop--;
    *stop = '\0';
    return line;
}

/* Reads a hexadecimal field and the blanks after it. strtoull would take most of the time that a
 * kernel's table needs. */
static inline bool td_take_hexadecimal(char **at, uint64_t *value) {
    char *first = td_skip_blanks(*at);
    if (first[0] == '0' && (first[1] | 0x20) == 'x')
        first += 2;
    char *digit = first;
    uint64_t sum = 0;
    for (; g_ascii_isxdigit(*digit); digit++)
        sum = sum << 4 | (uint64_t)((*digit & 0xf) + 9 * (*digit >> 6));
    *value = sum;
    *at = td_skip_blanks(digit);
    return digit > first && digit - first <= 16 && *at > digit;
}
