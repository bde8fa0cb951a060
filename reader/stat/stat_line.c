#include "reader/stat/stat_line.h"

#include "base/error.h"

#include <string.h>

#define DIGITS "0123456789"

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

/* Digits with an optional fraction, times ten to the power of `scale`, rounded. It is exact where a
 * double would not be. */
static bool parse_decimal(const char *text, unsigned scale, uint64_t *number) {
    size_t n_whole = strspn(text, DIGITS);
    const char *fraction = text + n_whole + (text[n_whole] == '.' || text[n_whole] == ',');
    size_t n_fraction = strspn(fraction, DIGITS);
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
                    "the count %s may have decimals or a thousands separator; write it without "
                    "the separator, or use the file as perf wrote it",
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

static bool parse_count(const TdStatFields *fields, uint64_t *value, GError **error) {
    const char *text = fields->value;
    unsigned scale = fields->unit && g_ascii_strcasecmp(fields->unit, "msec") == 0 ? 6 : 0;
    bool three_decimals = strlen(text) == strspn(text, DIGITS) + strlen(".000");
    if (!three_decimals && parse_decimal(text, scale, value))
        return true;
    g_autofree char *plain = ungroup(text, error);
    if (!plain)
        return false;
    if (parse_decimal(plain, scale, value))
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

bool td_parse_stat_numbers(const TdStatFields *fields, TdStatNumbers *numbers, GError **error) {
    const char *time = fields->time ? fields->time : "summary";
    *numbers = (TdStatNumbers){
        .counted = !td_is_stat_absence(fields->value),
        .timed = g_ascii_strcasecmp(time, "summary") != 0,
    };
    if (numbers->timed && !parse_decimal(time, 9, &numbers->time))
        return td_fail(error, TD_ERROR_MALFORMED, "\"%.40s\" is not a time in seconds", time);
    if (fields->run_time && !parse_decimal(fields->run_time, 0, &numbers->running))
        numbers->running = 0;
    uint64_t hundredths = 10000;
    if (fields->percent && !parse_decimal(fields->percent, 2, &hundredths))
        return td_fail(error, TD_ERROR_MALFORMED, "\"%.40s\" is not a percentage", fields->percent);
    /* perf rounds down, so a counter that ran at all may show 0. */
    numbers->coverage = (double)CLAMP(hundredths, 1, 10000) / 10000;
    return !numbers->counted || parse_count(fields, &numbers->value, error);
}
