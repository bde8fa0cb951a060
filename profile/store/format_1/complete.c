#include "profile/load/filter.h"
#include "profile/store/format_1/steps.h"

#include <string.h>

/* The text has the options in the order of their kinds. */
static void parse_filters(const char *text, TdFilters *filters) {
    filters->mixed = !g_str_has_prefix(text, "--");
    g_autofree char *rest = g_strconcat(" ", text, NULL);
    for (TdFilterKind kind = TD_N_FILTERS; kind-- > 0;) {
        g_autofree char *option = g_strdup_printf(" --%s ", td_filter_options[kind]);
        char *found = strstr(rest, option);
        if (found) {
            filters->lists[kind] = g_strdup(found + strlen(option));
            *found = '\0';
        }
    }
}

/* The format did not say whether a filter chose frames or leaves. Only the first leaves rows that
 * fail it. */
static bool chose_frames(const TdProfile *profile) {
    g_autoptr(TdFilter) filter = td_filter_new(&profile->filters, NULL);
    const TdTally *functions = td_profile_rows(profile, TD_BY_FUNCTION);
    for (uint32_t key = 1; filter && key < td_tally_n_keys(functions); key++)
        if (!td_filter_keeps_label(filter, TD_BY_FUNCTION,
                                   td_labels_get(profile->labels, td_tally_label(functions, key))))
            return true;
    return false;
}

/* Each task had at least one copy of each event, and each recording gets an equal part of the
 * times. */
static void guess_coverage(TdProfile *profile, uint64_t n_tasks) {
    size_t n_sources = profile->sources->len;
    for (size_t event = 0; event < profile->n_events; event++) {
        TdEventSums *sums = &profile->sums[event];
        sums->copies = td_profile_is_counting(profile) ? 0
                       : profile->machine.system_wide  ? (uint64_t)profile->machine.cpus * n_sources
                                                       : MAX(n_tasks, n_sources);
        for (size_t i = 0; i < n_sources; i++)
            g_array_index(profile->sources, TdSource, i).times[event] =
                (TdRunningTime){sums->time.enabled / n_sources, sums->time.running / n_sources};
    }
}

void td_complete_format_1(TdProfile *profile, uint32_t n_labels, const char *filters) {
    if (filters) {
        parse_filters(filters, &profile->filters);
        profile->filters.any_frame = chose_frames(profile);
    }
    uint64_t n_tasks = 0;
    for (uint32_t i = 0; i < n_labels; i++)
        n_tasks += td_labels_get(profile->labels, i)->comm != NULL;
    guess_coverage(profile, n_tasks);
}
