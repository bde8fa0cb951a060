#include "metrics/compare/scaling.h"

#include "metrics/compare/likeness.h"
#include "metrics/compare/significance.h"
#include "metrics/compare/statistics.h"

#include <math.h>

static TdMeasurement elapsed_of(const TdRun *run) {
    const GPtrArray *reports = run->apart->reports;
    g_autofree double *repeats = g_new(double, reports->len + 1);
    for (size_t i = 0; i < reports->len; i++)
        repeats[i] = ((const TdReport *)reports->pdata[i])->parallel.elapsed;
    return td_measurement(run->report->parallel.elapsed, 0, repeats, reports->len);
}

static bool differ_in_elapsed(const TdRun *first, const TdRun *run) {
    TdMeasurement a = elapsed_of(first), b = elapsed_of(run);
    return fabs(a.value - b.value) > td_least_time_change(first, run) * fmax(a.value, b.value) &&
           (!td_runs_show_noise(first, run) ||
            td_difference_p_value(&a, &b) < TD_SIGNIFICANCE_LEVEL);
}

static void share_out(const TdParallel *first, const TdParallel *own, TdScaling *scaling) {
    double *parts = scaling->parts;
    td_share_out_time(own, parts);
    scaling->computation = 100 * first->mean[TD_USEFUL] * (double)first->workers /
                           (own->mean[TD_USEFUL] * (double)own->workers);
    parts[TD_SCALING_EXTRA_WORK] = parts[TD_USEFUL] * fmax(0, 1 - scaling->computation / 100);
    parts[TD_USEFUL] -= parts[TD_SCALING_EXTRA_WORK];
}

static TdScaling scaling_of(const TdRun *first, const TdRun *run) {
    const TdParallel *before = &first->report->parallel, *own = &run->report->parallel;
    TdScaling scaling = {.speedup = NAN, .efficiency = NAN, .computation = NAN};
    for (size_t part = 0; part < TD_N_SCALING_PARTS; part++)
        scaling.parts[part] = NAN;
    if (!td_elapsed_compares(first, run))
        return scaling;
    scaling.speedup = before->elapsed / own->elapsed;
    scaling.significant = differ_in_elapsed(first, run);
    if (before->workers && own->workers)
        scaling.efficiency = 100 * scaling.speedup * (double)before->workers / (double)own->workers;
    if (!isnan(before->whole.parallel) && !isnan(own->whole.parallel))
        share_out(before, own, &scaling);
    return scaling;
}

void td_measure_scaling(TdComparison *comparison) {
    bool all_known = true, any_other = false;
    for (TdRun *run = comparison->runs; run < comparison->runs + comparison->n_runs; run++) {
        run->scaling = scaling_of(comparison->runs, run);
        all_known &= !isnan(run->scaling.efficiency);
        any_other |= run->report->parallel.workers != comparison->runs->report->parallel.workers;
    }
    comparison->scales = all_known && any_other && comparison->cores->alike;
}
