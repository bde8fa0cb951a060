#include "metrics/estimate/calibration.h"

#include "metrics/estimate/estimate.h"
#include "metrics/estimate/mixing.h"

#include <math.h>

static bool has_enough_samples(const TdRowSums *row, TdTally *tally, uint32_t key) {
    const TdCellLayout *layout = row->layout;
    g_autofree uint64_t *sums = g_new0(uint64_t, layout->n_events + layout->n_series);
    td_tally_add_plain(tally, key, sums, sums + layout->n_events);
    for (size_t series = 0; series < layout->n_series; series++)
        if (td_uses_series(row, series, TD_METHOD_LEADER) &&
            sums[layout->n_events + series] >= TD_FEWEST_SAMPLES)
            return true;
    return false;
}

/* Terms are rounded since whole numbers add up exactly in any order. The result then does not
 * depend on how the keys are numbered. */
void td_calibrate(TdRowSums *row, TdTally *tally, double windows) {
    const TdCellLayout *layout = row->layout;
    g_autofree double *removed =
        g_new0(double, layout->n_events); /* by the correction of all rows */
    /* For each series, the ticks of the windows within, and of entering ones that were corrected.
     */
    g_autofree double *within = g_new0(double, layout->n_series);
    g_autofree double *corrected = g_new0(double, layout->n_series);
    for (uint32_t key = 1; windows > 0 && key < td_tally_n_keys(tally); key++) {
        if (!has_enough_samples(row, tally, key))
            continue;
        td_row_sums_gather(row, tally, &key, 1);
        double trust = td_window_mixing(row, windows).trust;
        td_evaluate_like(row, row->sound, 0, row->other_counts, row->other_values);
        td_evaluate_like(row, row->sound, trust, row->counts, row->values);
        for (size_t event = 0; event < layout->n_events; event++)
            removed[event] += round(row->other_counts[event] - row->counts[event]);
        for (size_t series = 0; series < layout->n_series; series++) {
            if (td_uses_series(row, series, TD_METHOD_LEADER)) {
                double inside = td_ticks(row, row->sound, series, TD_WINDOWS_WITHIN);
                within[series] += inside;
                corrected[series] +=
                    round(trust * (td_ticks(row, row->sound, series, TD_WINDOWS_ENDING) - inside));
            }
        }
    }

    td_row_sums_gather(row, tally, &(uint32_t){TD_TALLY_ROOT}, 1);
    for (size_t series = 0; series < layout->n_series; series++) {
        const TdSeries *own = &layout->series[series];
        double uncorrected = td_ticks(row, row->sound, series, TD_WINDOWS_ENDING) - within[series] -
                             corrected[series];
        /* If few ticks are uncorrected, `removed` is mostly noise, which a small divisor would
         * magnify. */
        for (size_t event = own->first_event; event < own->first_event + own->n_events; event++)
            row->shifts[event] = removed[event] / fmax(1, fmax(uncorrected, corrected[series]));
    }
}
