/* The input as the value of each filter. Whatever parses as ranges must hold its own ends. */
#include "profile/load/filter.h"
#include "profile/ranges.h"
#include "tests/fuzz/target.h"

static void check_ends(const GArray *ranges) {
    for (size_t i = 0; ranges && i < ranges->len; i++) {
        const TdNumberRange *range = &g_array_index(ranges, TdNumberRange, i);
        g_assert_true(td_ranges_hold(ranges, range->first) && td_ranges_hold(ranges, range->last));
    }
}

static void try_ranges(const char *text) {
    g_autoptr(GArray) numbers = td_parse_numbers("--cpu", text, NULL);
    check_ends(numbers);
    bool in_percent = false;
    g_autoptr(GArray) times = td_parse_times(text, &in_percent, NULL);
    check_ends(times);
    if (!times || !in_percent)
        return;
    td_place_percent_ranges(times, 1, UINT64_MAX - 1);
    g_assert_false(td_ranges_hold(times, 0) || td_ranges_hold(times, UINT64_MAX));
}

static void try_names(char *text) {
    TdFilters options = {
        .lists = {[TD_FILTER_COMMS] = text, [TD_FILTER_DSOS] = text, [TD_FILTER_SYMBOLS] = text}};
    g_free(td_filters_describe(&options));
    g_assert_true(td_filters_agree(&options, &options));
    g_autoptr(TdFilter) filter = td_filter_new(&options, NULL);
    td_filter_keeps_sample(filter, &(TdRecord){0}, "app");
    td_filter_keeps_label(filter, TD_BY_FUNCTION,
                          &(TdLabel){.symbol = "_Z1fii", .dso = "/bin/app"});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    try_ranges(text);
    try_names(text);
    return 0;
}
