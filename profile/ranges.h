/* Lists of numbers and of times, as perf report's filters spell them. Mistakes are usage errors. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t first, last; /* both included */
} TdNumberRange;

/* "0,2-5", as an array of TdNumberRange. */
GArray *td_parse_numbers(const char *option, const char *text, GError **error);

/* "12.5,13.25 20," in seconds, or "10%/2,30%-40%" in percent of the run, as an array of
 * TdNumberRange. Those in percent mean nothing until they are placed. */
GArray *td_parse_times(const char *text, bool *in_percent, GError **error);
void td_place_percent_ranges(GArray *ranges, uint64_t first_time, uint64_t last_time);

bool td_ranges_hold(const GArray *ranges, uint64_t value);

/* Whether both hold the same numbers. Sorts and joins their ranges. */
bool td_ranges_agree(GArray *a, GArray *b);
