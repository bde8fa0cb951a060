#include "profile/ranges.h"

#include "base/error.h"
#include "base/index.h"

#include <string.h>

/* Decimals are kept in billionths, so that nanoseconds are exact. */
#define BILLION UINT64_C(1000000000)
#define WHOLE_RUN UINT64_C(100000000000) /* 100% */
#define DECIMAL "([0-9]{1,10}(?:\\.[0-9]{0,9})?)"

typedef bool RangeParser(const char *text, TdNumberRange *range);

static uint64_t billionths(const char *decimal) {
    char *rest = NULL;
    uint64_t value = g_ascii_strtoull(decimal, &rest, 10) * BILLION;
    rest += *rest == '.';
    for (uint64_t place = BILLION / 10; *rest; place /= 10)
        value += place * (uint64_t)g_ascii_digit_value(*rest++);
    return value;
}

/* The two groups of `pattern`, in billionths. An empty group leaves its value alone. */
static bool match_pair(const char *pattern, const char *text, uint64_t *first, uint64_t *second) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match))
        return false;
    uint64_t *values[] = {first, second};
    for (int i = 0; i < 2; i++) {
        g_autofree char *group = g_match_info_fetch(match, i + 1);
        if (group && *group)
            *values[i] = billionths(group);
    }
    return true;
}

static bool parse_number_range(const char *text, TdNumberRange *range) {
    range->last = UINT64_MAX;
    if (!match_pair("^([0-9]{1,10})(?:-([0-9]{1,10}))?$", text, &range->first, &range->last))
        return false;
    range->first /= BILLION;
    range->last = range->last == UINT64_MAX ? range->first : range->last / BILLION;
    return true;
}

static bool parse_seconds_range(const char *text, TdNumberRange *range) {
    range->last = UINT64_MAX;
    return match_pair("^" DECIMAL "?," DECIMAL "?$", text, &range->first, &range->last);
}

static bool parse_percent_range(const char *text, TdNumberRange *range) {
    uint64_t width = 0;
    uint64_t slice = BILLION;
    if (match_pair("^" DECIMAL "%(?:/([1-9][0-9]{0,5}))?$", text, &width, &slice)) {
        range->last = MIN(width, WHOLE_RUN + 1) * (slice / BILLION);
        range->first = range->last - width;
    } else if (!match_pair("^" DECIMAL "%-" DECIMAL "%$", text, &range->first, &range->last)) {
        return false;
    }
    return range->last <= WHOLE_RUN;
}

static GArray *parse_list(const char *text, const char *separators, RangeParser *parse) {
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(TdNumberRange));
    g_auto(GStrv) items = g_strsplit_set(text, separators, -1);
    for (char **item = items; *item; item++) {
        TdNumberRange range = {0};
        if (**item == '\0')
            continue;
        if (!parse(*item, &range) || range.first > range.last)
            return NULL;
        g_array_append_val(ranges, range);
    }
    return ranges->len ? g_steal_pointer(&ranges) : NULL;
}

GArray *td_parse_numbers(const char *option, const char *text, GError **error) {
    GArray *ranges = parse_list(text, ", ", parse_number_range);
    if (!ranges)
        g_set_error(error, TD_ERROR, TD_ERROR_USAGE,
                    "%s takes numbers and ranges such as 0,2-5, not \"%s\"", option, text);
    return ranges;
}

GArray *td_parse_times(const char *text, bool *in_percent, GError **error) {
    *in_percent = strchr(text, '%') != NULL;
    GArray *ranges = *in_percent ? parse_list(text, ", ", parse_percent_range)
                                 : parse_list(text, " ", parse_seconds_range);
    if (!ranges)
        g_set_error(error, TD_ERROR, TD_ERROR_USAGE,
                    "--time takes START,STOP in seconds as perf script prints them, or parts of "
                    "the run such as 0%%-50%% or 10%%/2, not \"%s\"",
                    text);
    return ranges;
}

void td_place_percent_ranges(GArray *ranges, uint64_t first_time, uint64_t last_time) {
    __uint128_t span = last_time - first_time;
    for (size_t i = 0; i < ranges->len; i++) {
        TdNumberRange *range = &g_array_index(ranges, TdNumberRange, i);
        /* Adjoining parts must not share a sample. */
        bool open_end = range->last < WHOLE_RUN;
        range->first = first_time + (uint64_t)(span * range->first / WHOLE_RUN);
        range->last = first_time + (uint64_t)(span * range->last / WHOLE_RUN);
        range->last -= open_end && range->last > 0;
    }
}

bool td_ranges_hold(const GArray *ranges, uint64_t value) {
    for (size_t i = 0; i < ranges->len; i++) {
        const TdNumberRange *range = &g_array_index(ranges, TdNumberRange, i);
        if (range->first <= value && value <= range->last)
            return true;
    }
    return false;
}

static int by_first(const void *a, const void *b) {
    return TD_COMPARE(((const TdNumberRange *)a)->first, ((const TdNumberRange *)b)->first);
}

static void join_ranges(GArray *ranges) {
    g_array_sort(ranges, by_first);
    TdNumberRange *all = (TdNumberRange *)ranges->data;
    size_t n_joined = 0;
    for (size_t i = 0; i < ranges->len; i++) {
        if (n_joined > 0 && all[i].first - MIN(all[i].first, 1) <= all[n_joined - 1].last)
            all[n_joined - 1].last = MAX(all[n_joined - 1].last, all[i].last);
        else
            all[n_joined++] = all[i];
    }
    g_array_set_size(ranges, n_joined);
}

bool td_ranges_agree(GArray *a, GArray *b) {
    join_ranges(a);
    join_ranges(b);
    return a->len == b->len && memcmp(a->data, b->data, a->len * sizeof(TdNumberRange)) == 0;
}
