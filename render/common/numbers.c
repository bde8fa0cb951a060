#include "render/common/numbers.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static TdNumber format(double value, int decimals, bool sign) {
    TdNumber number = {""};
    if (!isfinite(value))
        return number;
    char pattern[] = {'%', '.', (char)('0' + decimals), fabs(value) < 1e24 ? 'f' : 'e', '\0'};
    char *digits = number.text + 1;
    g_ascii_formatd(digits, sizeof number.text - 8, pattern, fabs(value));
    bool zero = digits[strspn(digits, "0.")] == '\0';
    if (zero || (value > 0 && !sign))
        memmove(number.text, digits, strlen(digits) + 1);
    else
        number.text[0] = value < 0 ? '-' : '+';
    return number;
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

TdNumber td_grouped(uint64_t count) {
    char digits[24];
    int length = g_snprintf(digits, sizeof digits, "%" PRIu64, count);
    TdNumber number = {""};
    char *to = number.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *to++ = ',';
        *to++ = digits[i];
    }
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

TdNumber td_duration(double seconds) {
    bool brief = seconds > 0 && seconds < 0.9995;
    double value = brief ? seconds * 1000 : seconds;
    return with_suffix(td_fixed(value, seconds == 0 ? 0 : decimals_for_three_digits(value)),
                       brief ? " ms" : " s");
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

bool td_unit_is_percent(TdUnit unit) {
    return unit == TD_UNIT_SLOTS || unit == TD_UNIT_CYCLES || unit == TD_UNIT_PERCENT;
}
