/* Numbers as text, the same in every locale. The text is returned by value, so that
 * `td_fixed(x, 1).text` can be an argument; it lasts until the end of that statement. */
#pragma once

#include "metrics/engine/quantity.h"

#include <stdint.h>

typedef struct {
    char text[48];
} TdNumber;

/* 41.2, with 0 to 6 decimals. Never "-0.0". All of these give "" for NAN. */
TdNumber td_fixed(double value, int decimals);
/* +10.9, -3.0, 0.0 */
TdNumber td_signed(double value, int decimals);
/* Eight significant digits, for programs to read. */
TdNumber td_precise(double value);
/* 9217090344 */
TdNumber td_whole(uint64_t count);
/* 9,217,090,344 */
TdNumber td_grouped(uint64_t count);
/* "1 sample", "4,000 samples" */
TdNumber td_count_of(uint64_t count, const char *noun);
/* 4011a0 */
TdNumber td_hex(uint64_t address);
/* Three digits: 812, 40.4k, 9.22G. With `sign`, positive values have a plus. */
TdNumber td_magnitude(double value, bool sign);
/* 850 ms, 12.3 s */
TdNumber td_duration(double seconds);
bool td_counts_nanoseconds(const char *event);
/* An event's count: a duration if it counts nanoseconds, else as td_magnitude(). */
TdNumber td_amount(double count, const char *event, bool sign);
/* A value to the precision that suits its unit, with no percent sign: 61.0, 0.71, 1.25G. */
TdNumber td_in_unit(double value, TdUnit unit);
/* A change in such a value, with its sign. */
TdNumber td_change_in_unit(double delta, TdUnit unit);

/* A value for programs to read: four decimals for a percentage, else as td_precise(). */
TdNumber td_in_full(double value, TdUnit unit);

bool td_unit_is_percent(TdUnit unit);
