#include "profile/load/filter.h"

#include "base/error.h"
#include "profile/ranges.h"
#include "symbols/demangle.h"
#include "symbols/made_names.h"

#include <string.h>

/* The kernel keeps this much of a command's name. */
enum {
    COMM_LENGTH = 15
};

struct TdFilter {
    char **comms, **dsos, **symbols;
    GArray *pids, *tids, *cpus, *times; /* of TdNumberRange */
    bool times_in_percent;
};

static bool parse_numbers(const TdFilters *filters, TdFilterKind kind, GArray **ranges,
                          GError **error) {
    g_autofree char *option = g_strconcat("--", td_filter_options[kind], NULL);
    return !filters->lists[kind] ||
           (*ranges = td_parse_numbers(option, filters->lists[kind], error));
}

TdFilter *td_filter_new(const TdFilters *filters, GError **error) {
    g_autoptr(TdFilter) filter = g_new0(TdFilter, 1);
    filter->comms = td_split_names(filters->lists[TD_FILTER_COMMS]);
    filter->dsos = td_split_names(filters->lists[TD_FILTER_DSOS]);
    filter->symbols = td_split_names(filters->lists[TD_FILTER_SYMBOLS]);
    for (char **comm = filter->comms; comm && *comm; comm++)
        (*comm)[MIN(strlen(*comm), COMM_LENGTH)] = '\0';
    const char *times = filters->lists[TD_FILTER_TIME];
    if (!parse_numbers(filters, TD_FILTER_PIDS, &filter->pids, error) ||
        !parse_numbers(filters, TD_FILTER_TIDS, &filter->tids, error) ||
        !parse_numbers(filters, TD_FILTER_CPUS, &filter->cpus, error) ||
        (times && !(filter->times = td_parse_times(times, &filter->times_in_percent, error))))
        return NULL;
    return g_steal_pointer(&filter);
}

void td_filter_free(TdFilter *filter) {
    g_strfreev(filter->comms);
    g_strfreev(filter->dsos);
    g_strfreev(filter->symbols);
    g_clear_pointer(&filter->pids, g_array_unref);
    g_clear_pointer(&filter->tids, g_array_unref);
    g_clear_pointer(&filter->cpus, g_array_unref);
    g_clear_pointer(&filter->times, g_array_unref);
    g_free(filter);
}

bool td_filter_needs_span(const TdFilter *filter) {
    return filter->times_in_percent;
}

void td_filter_set_span(TdFilter *filter, uint64_t first, uint64_t last) {
    td_place_percent_ranges(filter->times, first, last);
    filter->times_in_percent = false;
}

bool td_filter_applies(const TdFilter *filter, const TdRecord *sample, GError **error) {
    if (filter->cpus && sample->cpu < 0)
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "--cpu needs each sample's CPU; record with --sample-cpu");
    if (filter->times && sample->time == TD_NO_TIME)
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "--time needs each sample's time; record with --timestamp");
    return true;
}

static bool allows(const GArray *ranges, uint64_t value) {
    return !ranges || td_ranges_hold(ranges, value);
}

uint64_t td_filter_time_kept(const TdFilter *filter, uint64_t from, uint64_t to) {
    if (!filter || !filter->times)
        return to - from;
    uint64_t kept = 0;
    /* Ranges may overlap, so step from each to the next that reaches further. */
    while (from < to) {
        TdNumberRange next = {to, to};
        for (size_t i = 0; i < filter->times->len; i++) {
            TdNumberRange range = g_array_index(filter->times, TdNumberRange, i);
            if (range.last > from && range.first < next.first)
                next = range;
        }
        uint64_t end = MIN(next.last, to);
        kept += end - MIN(end, MAX(from, next.first));
        from = end;
    }
    return kept;
}

static bool lists(char *const *names, const char *name) {
    return name && g_strv_contains((const char *const *)names, name);
}

bool td_filter_keeps_sample(const TdFilter *filter, const TdRecord *sample, const char *comm) {
    return allows(filter->pids, sample->pid) && allows(filter->tids, sample->tid) &&
           allows(filter->cpus, sample->cpu) &&
           (!filter->times ||
            (sample->time != TD_NO_TIME && td_ranges_hold(filter->times, sample->time))) &&
           (!filter->comms || lists(filter->comms, comm));
}

static bool lists_any_spelling(char *const *names, const char *symbol) {
    g_autofree char *plain = td_demangle(symbol, false);
    g_autofree char *full = td_demangle(symbol, true);
    return lists(names, symbol) || lists(names, plain) || lists(names, full);
}

/* A function's name stands for its OpenMP regions too. */
static bool lists_symbol(char *const *names, const char *symbol) {
    if (!symbol)
        return lists(names, TD_UNKNOWN_NAME);
    TdRegionSymbol region;
    g_autofree char *function =
        td_parse_region_symbol(symbol, &region) ? g_strndup(symbol, region.function_length) : NULL;
    return lists_any_spelling(names, symbol) || (function && lists_any_spelling(names, function));
}

/* A merged profile knows its binaries by their base names alone. */
static bool lists_binary(char *const *names, const char *path) {
    for (; path && *names; names++)
        if (g_str_equal(*names, path) || g_str_equal(*names, td_base_name(path)) ||
            g_str_equal(td_base_name(*names), path))
            return true;
    return false;
}

bool td_filter_keeps_label(const TdFilter *filter, TdDimension by, const TdLabel *label) {
    switch (by) {
    case TD_BY_PROCESS:
        return allows(filter->pids, label->number);
    case TD_BY_THREAD:
        return allows(filter->tids, label->number);
    case TD_BY_COMMAND:
        return !filter->comms || lists(filter->comms, label->comm);
    case TD_BY_FUNCTION:
        return (!filter->dsos || lists_binary(filter->dsos, label->dso)) &&
               (!filter->symbols || lists_symbol(filter->symbols, label->symbol));
    default:
        return true;
    }
}
