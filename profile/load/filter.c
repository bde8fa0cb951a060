#include "profile/load/filter.h"

#include "base/error.h"
#include "profile/load/ranges.h"
#include "symbols/demangle.h"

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

char *td_filter_describe(const TdFilterOptions *options) {
    const char *const given[][2] = {
        {"comms", options->comms}, {"pid", options->pids},        {"tid", options->tids},
        {"dsos", options->dsos},   {"symbols", options->symbols}, {"cpu", options->cpus},
        {"time", options->time},
    };
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++)
        if (given[i][1])
            g_string_append_printf(text, "%s--%s %s", text->len ? " " : "", given[i][0],
                                   given[i][1]);
    if (options->any_frame && (options->dsos || options->symbols))
        g_string_append(text, TD_ANY_FRAME_OPTION);
    /* Figures show this text, and must name no directory. */
    g_autoptr(GRegex) directories = g_regex_new("(?<=[ ,])/[^ ,]*/", G_REGEX_RAW, 0, NULL);
    g_autofree char *whole = g_string_free(text, text->len == 0);
    return whole ? g_regex_replace_literal(directories, whole, -1, 0, "", 0, NULL) : NULL;
}

/* Splits at commas, except inside a C++ name's brackets. */
static char **split_names(const char *text) {
    if (!text)
        return NULL;
    GPtrArray *names = g_ptr_array_new();
    int depth = 0;
    for (const char *start = text, *at = text;; at++) {
        depth += (*at == '<' || *at == '(') - (depth > 0 && (*at == '>' || *at == ')'));
        if (*at == '\0' || (*at == ',' && depth == 0)) {
            g_ptr_array_add(names, g_strstrip(g_strndup(start, at - start)));
            start = at + 1;
        }
        if (*at == '\0')
            break;
    }
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, FALSE);
}

TdFilter *td_filter_new(const TdFilterOptions *options, GError **error) {
    g_autoptr(TdFilter) filter = g_new0(TdFilter, 1);
    filter->comms = split_names(options->comms);
    filter->dsos = split_names(options->dsos);
    filter->symbols = split_names(options->symbols);
    for (char **comm = filter->comms; comm && *comm; comm++)
        (*comm)[MIN(strlen(*comm), COMM_LENGTH)] = '\0';
    if ((options->pids && !(filter->pids = td_parse_numbers("--pid", options->pids, error))) ||
        (options->tids && !(filter->tids = td_parse_numbers("--tid", options->tids, error))) ||
        (options->cpus && !(filter->cpus = td_parse_numbers("--cpu", options->cpus, error))) ||
        (options->time &&
         !(filter->times = td_parse_times(options->time, &filter->times_in_percent, error))))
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

static bool lists(char *const *names, const char *name) {
    return name && g_strv_contains((const char *const *)names, name);
}

bool td_filter_keeps_sample(const TdFilter *filter, const TdRecord *sample, const char *comm) {
    return allows(filter->pids, sample->pid) && allows(filter->tids, sample->tid) &&
           allows(filter->cpus, sample->cpu) && allows(filter->times, sample->time) &&
           (!filter->comms || lists(filter->comms, comm));
}

static bool lists_symbol(char *const *names, const char *symbol) {
    if (!symbol)
        return lists(names, TD_UNKNOWN_NAME);
    g_autofree char *plain = td_demangle(symbol, false);
    g_autofree char *full = td_demangle(symbol, true);
    return lists(names, symbol) || lists(names, plain) || lists(names, full);
}

bool td_filter_keeps_function(const TdFilter *filter, const TdLabel *function) {
    return (!filter->dsos || lists(filter->dsos, function->dso) ||
            lists(filter->dsos, td_base_name(function->dso))) &&
           (!filter->symbols || lists_symbol(filter->symbols, function->symbol));
}
