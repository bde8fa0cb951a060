#include "metrics/estimate/estimate.h"

#include <math.h>

struct TdEstimator {
    TdTally *tally;
    TdBinding *binding;
    bool raw;
};

TdEstimator *td_estimator_new(TdTally *tally, TdBinding *binding, bool raw) {
    TdEstimator estimator = {tally, binding, raw};
    return g_memdup2(&estimator, sizeof estimator);
}

void td_estimator_free(TdEstimator *estimator) {
    g_free(estimator);
}

TdQuality td_estimate(TdEstimator *estimator, const uint32_t *keys, size_t n_keys,
                      TdInterval *intervals) {
    size_t n_events = td_tally_n_events(estimator->tally);
    size_t n_quantities = td_binding_info(estimator->binding)->n_quantities;
    g_autofree double *counts = g_new0(double, 2 * n_events + 1);
    g_autofree double *values = g_new0(double, n_quantities);
    double sound = 0;
    for (size_t k = 0; k < n_keys; k++)
        for (size_t e = 0; e <= 2 * n_events; e++)
            counts[e] += (double)td_tally_sums(estimator->tally, keys[k])[e];
    for (size_t e = 0; e < n_events; e++)
        sound += counts[n_events + e];
    td_binding_evaluate(estimator->binding, counts + (sound > 0 && !estimator->raw ? n_events : 0),
                        values);
    double samples = counts[2 * n_events];
    for (size_t q = 0; q < n_quantities; q++) {
        double margin = fabs(values[q]) / sqrt(samples + 1);
        intervals[q] = (TdInterval){values[q], values[q] - margin, values[q] + margin};
    }
    return samples < 30 ? TD_QUALITY_THIN : TD_QUALITY_OK;
}
