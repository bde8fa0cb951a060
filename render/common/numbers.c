#include "render/common/numbers.h"

#include "base/clock.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static const double powers_of_ten[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11};

/* `digits`, of which the last `decimals` follow the point, after `sign` unless that is 0. Not
 * printf, which would take most of the time of a table with many thousands of rows. */
static TdNumber spell(char sign, uint64_t digits, int decimals) {
    char backwards[24];
    int length = 0;
    for (int place = 0; digits > 0 || place <= decimals; place++, digits /= 10) {
        if (place == decimals && place > 0)
            backwards[length++] = '.';
        backwards[length++] = (char)('0' + digits % 10);
    }
    TdNumber number = {{sign}};
    for (char *to = number.text + (sign != 0); length > 0; to++)
        *to = backwards[--length];
    return number;
}

static TdNumber format(double value, int decimals, bool sign) {
    TdNumber number = {""};
    if (!isfinite(value))
        return number;
    double scaled = rint(fabs(value) * powers_of_ten[decimals]);
    if (scaled >= 0x1p63) {
        g_ascii_formatd(number.text, sizeof number.text, sign ? "%+e" : "%e", value);
        return number;
    }
    bool signs = scaled > 0 && (sign || value < 0);
    return spell((char)(!signs ? 0 : value < 0 ? '-' : '+'), (uint64_t)scaled, decimals);
}

static TdNumber with_suffix(TdNumber number, const char *suffix) {
    if (*number.text)
        g_strlcat(number.text, suffix, sizeof number.text);
    return number;
}

TdNumber td_fixed(double value, int decimals) {
    return format(value, decimals, false);
}

TdNumber td_signed(double value, int decimals) {
    return format(value, decimals, true);
}

TdNumber td_precise(double value) {
    double size = fabs(value);
    if (!isfinite(value) || size >= 1e8 || size == 0)
        return td_fixed(value, 0);
    int decimals = 0;
    while (decimals + 1 < (int)G_N_ELEMENTS(powers_of_ten) && size * powers_of_ten[decimals] < 1e7)
        decimals++;
    double scaled = size * powers_of_ten[decimals], rounded = rint(scaled);
    /* printf takes what needs an exponent, or is so near a tie that the product might mislead. */
    if (scaled < 1e7 || rounded >= 1e8 || fabs(scaled - rounded) > 0.499999) {
        TdNumber number;
        g_ascii_formatd(number.text, sizeof number.text, "%.8g", value);
        return number;
    }
    uint64_t digits = (uint64_t)rounded;
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    return spell(value < 0 ? '-' : 0, digits, decimals);
}

TdNumber td_whole(uint64_t count) {
    return spell(0, count, 0);
}

TdNumber td_hex(uint64_t address) {
    TdNumber number;
    g_snprintf(number.text, sizeof number.text, "%" PRIx64, address);
    return number;
}

TdNumber td_grouped(uint64_t count) {
    TdNumber digits = td_whole(count);
    size_t length = strlen(digits.text);
    TdNumber number = {""};
    char *to = number.text;
    for (size_t i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *to++ = ',';
        *to++ = digits.text[i];
    }
    return number;
}

TdNumber td_count_of(uint64_t count, const char *noun) {
    TdNumber number;
    g_snprintf(number.text, sizeof number.text, "%s %s%s", td_grouped(count).text, noun,
               count == 1 ? "" : "s");
    return number;
}

static int decimals_for_three_digits(double value) {
    return fabs(value) < 9.995 ? 2 : fabs(value) < 99.95 ? 1 : 0;
}

TdNumber td_magnitude(double value, bool sign) {
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    size_t step = 0;
    for (; fabs(value) >= 999.5 && step + 1 < G_N_ELEMENTS(prefixes); step++)
        value /= 1000;
    return with_suffix(format(value, step ? decimals_for_three_digits(value) : 0, sign),
                       prefixes[step]);
}

static TdNumber duration(double seconds, bool sign) {
    bool brief = seconds != 0 && fabs(seconds) < 0.9995;
    double value = brief ? seconds * 1000 : seconds;
    return with_suffix(format(value, seconds == 0 ? 0 : decimals_for_three_digits(value), sign),
                       brief ? " ms" : " s");
}

TdNumber td_duration(double seconds) {
    return duration(seconds, false);
}

bool td_counts_nanoseconds(const char *event) {
    return td_is_clock(event) || td_is_off_cpu(event);
}

TdNumber td_amount(double count, const char *event, bool sign) {
    return td_counts_nanoseconds(event) ? duration(count / 1e9, sign) : td_magnitude(count, sign);
}

static TdNumber in_unit(double value, TdUnit unit, bool sign) {
    if (unit == TD_UNIT_COUNT)
        return td_magnitude(value, sign);
    return format(value, unit == TD_UNIT_RATIO ? decimals_for_three_digits(value) : 1, sign);
}

TdNumber td_in_unit(double value, TdUnit unit) {
    return in_unit(value, unit, false);
}

TdNumber td_change_in_unit(double delta, TdUnit unit) {
    return in_unit(delta, unit, true);
}

TdNumber td_in_full(double value, TdUnit unit) {
    return td_unit_is_percent(unit) ? td_fixed(value, 4) : td_precise(value);
}

bool td_unit_is_percent(TdUnit unit) {
    return unit <= TD_UNIT_PERCENT;
}
