#include "reader/stat/stat_line.h"

#include "base/clock.h"
#include "base/error.h"

#include <string.h>

void td_stat_fields_clear(TdStatFields *fields) {
    g_free(fields->time);
    g_free(fields->place);
    g_free(fields->cgroup);
    g_free(fields->value);
    g_free(fields->unit);
    g_free(fields->event);
    g_free(fields->run_time);
    g_free(fields->percent);
    *fields = (TdStatFields){0};
}

bool td_is_stat_absence(const char *text) {
    return g_ascii_strcasecmp(text, "<not counted>") == 0 ||
           g_ascii_strcasecmp(text, "<not supported>") == 0;
}

bool td_is_stat_unit(const char *text) {
    static const char *const units[] = {"msec",  "ns",  "us",  "Joules", "mJ", "Watts", "mWatts",
                                        "Bytes", "KiB", "MiB", "MB",     "GB", "MHz",   "GHz"};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_ascii_strcasecmp(text, units[i]) == 0)
            return true;
    return false;
}

/* Digits with an optional fraction, times ten to the power of `scale`, rounded. It is exact where a
 * double would not be. */
static bool parse_decimal(const char *text, unsigned scale, uint64_t *number) {
    size_t n_whole = strspn(text, TD_DIGITS);
    const char *fraction = text + n_whole + (text[n_whole] == '.' || text[n_whole] == ',');
    size_t n_fraction = strspn(fraction, TD_DIGITS);
    if (n_whole + n_fraction == 0 || fraction[n_fraction])
        return false;
    *number = 0;
    for (size_t i = 0; i < n_whole + scale; i++) {
        int digit = i < n_whole ? text[i] : i - n_whole < n_fraction ? fraction[i - n_whole] : '0';
        if (!g_uint64_checked_mul(number, *number, 10) ||
            !g_uint64_checked_add(number, *number, digit - '0'))
            return false;
    }
    return g_uint64_checked_add(number, *number, scale < n_fraction && fraction[scale] >= '5');
}

/* perf prints counts with 0, 2 or 6 decimals and no grouping. Anything else went through a
 * spreadsheet, and is taken only where it has one meaning. The caller frees the result. */
static char *ungroup(const char *text, GError **error) {
    if (g_regex_match_simple("^[1-9][0-9]{0,2}[.,][0-9]{3}$", text, G_REGEX_RAW, 0)) {
        g_set_error(error, TD_ERROR, TD_ERROR_MALFORMED,
                    "the count %s is ambiguous: it may have decimals or a thousands separator; "
                    "write it without the separator, or use the file as perf wrote it",
                    text);
        return NULL;
    }
    g_autoptr(GRegex) grouped = g_regex_new(
        "^[0-9]{1,3}([.,' "
        "_]|\xc2\xa0|\xe2\x80[\xaf\x99])(?:[0-9]{2,3}\\1)*[0-9]{3}(?:(?!\\1)[.,][0-9]+)?$",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (*text == '0' || !g_regex_match(grouped, text, 0, &match))
        return g_strdup(text);
    g_autofree char *separator = g_match_info_fetch(match, 1);
    GString *plain = g_string_new(text);
    g_string_replace(plain, separator, "", 0);
    return g_string_free(plain, false);
}

/* Old versions of perf gave the clocks no unit, and six decimals of a millisecond. */
static bool is_in_milliseconds(const TdStatFields *fields) {
    if (fields->unit && *fields->unit)
        return g_ascii_strcasecmp(fields->unit, "msec") == 0;
    const char *fraction = fields->value + strspn(fields->value, TD_DIGITS);
    /* JSON gives whole nanoseconds six decimals too. */
    return td_is_clock(fields->event) && strlen(fraction) == strlen(".000000") &&
           strspn(fraction + 1, TD_DIGITS) == 6 && strspn(fraction + 1, "0") < 6;
}

static bool parse_plain(const char *text, unsigned scale, TdStatNumbers *numbers) {
    if (!parse_decimal(text, scale, &numbers->value))
        return false;
    uint64_t millionths;
    if (scale == 0 && parse_decimal(text + strspn(text, TD_DIGITS), 6, &millionths))
        numbers->rounding = (double)millionths / 1e6 - (millionths >= 500000);
    return true;
}

static bool parse_count(const TdStatFields *fields, TdStatNumbers *numbers, GError **error) {
    const char *text = fields->value;
    unsigned scale = is_in_milliseconds(fields) ? 6 : 0;
    if (!scale && td_is_clock(fields->event) && fields->unit && *fields->unit &&
        g_ascii_strcasecmp(fields->unit, "ns") != 0)
        return td_fail(error, TD_ERROR_MALFORMED,
                       "\"%.40s\" is not a clock's unit, which is msec or ns", fields->unit);
    if (!*text)
        return td_fail(error, TD_ERROR_MALFORMED,
                       "an empty field is not a count; if %.40s has none, write <not counted>",
                       fields->event);
    bool three_decimals = strlen(text) == strspn(text, TD_DIGITS) + strlen(".000");
    if (!three_decimals && parse_plain(text, scale, numbers))
        return true;
    g_autofree char *plain = ungroup(text, error);
    if (!plain)
        return false;
    if (parse_plain(plain, scale, numbers))
        return true;
    if (g_regex_match_simple("^[0-9.,]+[eE]\\+?[0-9]+$", text, G_REGEX_RAW, 0))
        return td_fail(
            error, TD_ERROR_MALFORMED,
            "the count %s was rounded, as spreadsheets do; use the file as perf wrote it", text);
    return td_fail(error, TD_ERROR_MALFORMED,
                   "\"%.40s\" is not a count; if it is the program's own output, keep the two "
                   "apart with perf stat -o FILE",
                   text);
}

bool td_parse_stat_seconds(const char *text, uint64_t *nanoseconds, GError **error) {
    return (parse_decimal(text, 9, nanoseconds) && *nanoseconds != UINT64_MAX) ||
           td_fail(error, TD_ERROR_MALFORMED, "\"%.40s\" is not a time in seconds", text);
}

bool td_parse_stat_numbers(const TdStatFields *fields, TdStatNumbers *numbers, GError **error) {
    const char *time = fields->time ? fields->time : "summary";
    *numbers = (TdStatNumbers){
        .counted = !td_is_stat_absence(fields->value),
        .timed = g_ascii_strcasecmp(time, "summary") != 0,
    };
    if (numbers->timed && !td_parse_stat_seconds(time, &numbers->time, error))
        return false;
    if (fields->run_time && !parse_decimal(fields->run_time, 0, &numbers->running))
        numbers->running = 0;
    uint64_t hundredths = 10000;
    if (fields->percent && !parse_decimal(fields->percent, 2, &hundredths))
        return td_fail(error, TD_ERROR_MALFORMED, "\"%.40s\" is not a percentage", fields->percent);
    /* perf rounds down, so a counter that ran at all may show 0. */
    numbers->coverage = (double)CLAMP(hundredths, 1, 10000) / 10000;
    numbers->starved = !numbers->counted && hundredths == 0;
    return !numbers->counted || parse_count(fields, numbers, error);
}
