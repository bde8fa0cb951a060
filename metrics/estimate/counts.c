#include "metrics/estimate/counts.h"

#include <string.h>

/* The word of the series' first event that measures time and has counted. Without one it is word 0,
 * the number of windows, which takes them to be equally long. */
static uint32_t find_clock(const TdRowSums *row, const TdSeries *series) {
    for (uint32_t i = 0; i < series->n_events; i++)
        if (row->info->weighs[series->first_event + i] &&
            row->profile->sums[series->first_event + i].total > 0)
            return 1 + i;
    return 0;
}

void td_row_sums_init(TdRowSums *row, const TdProfile *profile, const TdCellLayout *layout,
                      TdBinding *binding) {
    const TdBindingInfo *info = td_binding_info(binding);
    *row = (TdRowSums){
        .profile = profile,
        .binding = binding,
        .info = info,
        .layout = layout,
        .clocks = g_new(uint32_t, layout->n_series),
        .whole = g_new(double, info->n_quantities),
        .shifts = g_new0(double, layout->n_events),
        .blocks = g_new(uint64_t, (TD_N_BLOCKS + 1) * layout->width),
        .sound = g_new(uint64_t, layout->width),
        .plain = g_new(uint64_t, layout->width),
        .counts = g_new(double, layout->n_events),
        .values = g_new(double, info->n_quantities),
        .other_cell = g_new(uint64_t, layout->width),
        .other_counts = g_new(double, layout->n_events),
        .other_values = g_new(double, info->n_quantities),
    };
    for (size_t series = 0; series < layout->n_series; series++)
        row->clocks[series] = find_clock(row, &layout->series[series]);
}

void td_row_sums_deinit(TdRowSums *row) {
    void *parts[] = {row->clocks,     row->whole,        row->shifts,      row->blocks,
                     row->sound,      row->plain,        row->counts,      row->values,
                     row->other_cell, row->other_counts, row->other_values};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_free(parts[i]);
}

void td_row_sums_gather(TdRowSums *row, TdTally *tally, const uint32_t *keys, size_t n_keys) {
    size_t width = row->layout->width;
    row->n_keys = n_keys;
    memset(row->blocks, 0, (TD_N_BLOCKS + 1) * width * sizeof *row->blocks);
    for (size_t i = 0; i < n_keys; i++)
        td_tally_gather(tally, keys[i], row->blocks);
    memset(row->sound, 0, width * sizeof *row->sound);
    for (size_t block = 0; block < TD_N_BLOCKS; block++)
        for (size_t word = 0; word < width; word++)
            row->sound[word] += td_block(row, block)[word];
    for (size_t word = 0; word < width; word++)
        row->plain[word] = row->sound[word] + td_block(row, TD_UNSOUND_BLOCK)[word];
}

double td_count_samples(const TdRowSums *row, const uint64_t *cell, TdMethod method) {
    double samples = 0;
    for (size_t series = 0; series < row->layout->n_series; series++)
        if (td_uses_series(row, series, method))
            samples += (double)cell[row->layout->offsets[series]];
    return samples;
}

/* A ratio estimator: the counts per tick in `cell`, times the row's ticks. It is the weighted mean
 * of one from the windows within and one from all that ended in the row. If the cell has none
 * within, those ending stand in; if it has none of those, the row's plain sums do. */
static void count_group(const TdRowSums *row, size_t series, const uint64_t *cell, double trust,
                        double *counts) {
    size_t clock = row->clocks[series];
    const uint64_t *plain = row->plain + td_class_at(row, series, TD_WINDOWS_ENDING);
    const uint64_t *ending = cell + td_class_at(row, series, TD_WINDOWS_ENDING);
    const uint64_t *within = cell + td_class_at(row, series, TD_WINDOWS_WITHIN);
    double entering = (double)(ending[clock] - MIN(ending[clock], within[clock]));
    const double *shifts = row->shifts + row->layout->series[series].first_event;
    ending = ending[clock] ? ending : plain;
    within = within[clock] ? within : ending;
    double ending_scale = ending[clock] ? (double)plain[clock] / (double)ending[clock] : 1;
    double within_scale = within[clock] ? (double)plain[clock] / (double)within[clock] : 1;
    for (size_t e = 0; e < row->layout->series[series].n_events; e++)
        counts[e] =
            trust * within_scale * (double)within[1 + e] +
            (1 - trust) * ending_scale * MAX(0, (double)ending[1 + e] + entering * shifts[e]);
}

void td_evaluate_like(const TdRowSums *row, const uint64_t *cell, double trust, double *counts,
                      double *values) {
    double own_samples = td_count_samples(row, cell, TD_METHOD_EVENTS);
    double scale = td_count_samples(row, row->plain, TD_METHOD_EVENTS) / MAX(own_samples, 1);
    for (size_t series = 0; series < row->layout->n_series; series++) {
        const TdSeries *own = &row->layout->series[series];
        if (own->method == TD_METHOD_LEADER)
            count_group(row, series, cell, trust, counts + own->first_event);
        else
            counts[own->first_event] = scale * (double)cell[row->layout->offsets[series] + 1];
    }
    td_binding_evaluate(row->binding, counts, values);
}
