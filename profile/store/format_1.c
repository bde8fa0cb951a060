#include "profile/store/format_1.h"

#include "profile/load/filter.h"

#include <string.h>

/* A `:S` group had two more classes after today's, and then the number of samples in the key that
 * came four after another in it. There were no pairs. */
enum {
    RETURNING = TD_N_CLASSES + 1, /* windows that entered the key right after one that left it */
    N_OLD_CLASSES,
};

static size_t old_width(const TdSeries *series) {
    return series->method == TD_METHOD_LEADER ? (series->n_events + 1U) * N_OLD_CLASSES + 1
                                              : series->n_events + 1U;
}

/* Matches two samples apart lie a third of the way from those one apart to those four apart. Only a
 * linear rule will do, since it must hold for every sum of cells. */
static void convert_group(const TdSeries *series, const uint64_t *old, uint64_t *sums) {
    memcpy(sums, old, td_class_offset(series, TD_N_CLASSES) * sizeof *old);
    uint64_t one_apart = old[td_class_offset(series, TD_WINDOWS_WITHIN)];
    uint64_t four_apart = old[old_width(series) - 1];
    uint64_t matches = (2 * one_apart + four_apart + 1) / 3;
    sums[td_sequence_offset(series, TD_SEQUENCE_MATCH)] = matches;
    sums[td_sequence_offset(series, TD_SEQUENCE_TRIPLE)] =
        matches - old[(size_t)(series->n_events + 1U) * RETURNING];
}

static void convert_cell(const TdCellLayout *layout, const uint64_t *old, uint64_t *cell) {
    for (size_t s = 0; s < layout->n_series; old += old_width(&layout->series[s++])) {
        const TdSeries *series = &layout->series[s];
        if (series->method == TD_METHOD_LEADER)
            convert_group(series, old, cell + layout->offsets[s]);
        else
            memcpy(cell + layout->offsets[s], old, old_width(series) * sizeof *old);
    }
}

TdStoredCells td_format_1_cells(const TdProfile *profile) {
    TdStoredCells cells = {.convert = convert_cell};
    for (size_t s = 0; s < profile->n_series; s++)
        cells.width += old_width(&profile->series[s]);
    return cells;
}

static char *option_value(const char *filters, const char *option) {
    g_autofree char *pattern = g_strdup_printf("--%s (.*?)(?= --(?:symbols|cpu|time) |$)", option);
    g_auto(GStrv) parts = g_regex_split_simple(pattern, filters, G_REGEX_RAW, 0);
    return g_strv_length(parts) > 1 ? g_strdup(parts[1]) : NULL;
}

/* The format did not say whether a filter chose frames or leaves. Only the first leaves rows that
 * fail it. */
static void complete_filters(TdProfile *profile) {
    g_autofree char *dsos = option_value(profile->filters, "dsos");
    g_autofree char *symbols = option_value(profile->filters, "symbols");
    g_autoptr(TdFilter) filter =
        td_filter_new(&(TdFilterOptions){.dsos = dsos, .symbols = symbols}, NULL);
    const TdTally *functions = profile->rows[TD_BY_FUNCTION];
    for (uint32_t key = 1; functions && key < td_tally_n_keys(functions); key++) {
        const TdLabel *label = td_labels_get(profile->labels, td_tally_label(functions, key));
        if (!td_filter_keeps_function(filter, label)) {
            g_autofree char *stored = profile->filters;
            profile->filters = g_strconcat(stored, TD_ANY_FRAME_OPTION, NULL);
            return;
        }
    }
}

/* Each task had at least one copy of each event, and each recording gets an equal part of the
 * times. */
void td_format_1_complete(TdProfile *profile) {
    if (profile->filters)
        complete_filters(profile);
    uint64_t tasks = 0;
    for (uint32_t i = 0; i < td_labels_count(profile->labels); i++)
        tasks += td_labels_get(profile->labels, i)->comm != NULL;
    for (size_t event = 0; event < profile->n_events; event++)
        profile->sums[event].copies = td_profile_is_counting(profile) ? 0
                                      : profile->machine.system_wide
                                          ? (uint64_t)profile->machine.cpus * profile->sources->len
                                          : MAX(tasks, profile->sources->len);
    for (size_t i = 0, n = profile->sources->len; i < n; i++)
        for (size_t event = 0; event < profile->n_events; event++)
            g_array_index(profile->sources, TdSource, i).times[event] = (TdRunningTime){
                profile->sums[event].time.enabled / n, profile->sums[event].time.running / n};
}
