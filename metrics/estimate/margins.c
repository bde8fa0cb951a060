#include "metrics/estimate/margins.h"

#include "profile/gaps.h"

#include <math.h>
#include <string.h>

/* The jackknife's variance is pooled with a prior, that of independent samples, which counts as
 * this many degrees of freedom. */
static const double PRIOR_DEGREES_OF_FREEDOM = 2;
/* Events that sample themselves at a fixed period are hardly noisier than independent samples.
 * Variance among blocks beyond this multiple of theirs is the program's phases, and no error. */
static const double MOST_OVERDISPERSION = 2;
/* The prior's coefficient of variation for one window's count. */
static const double WINDOW_VARIATION = 0.5;
/* How much a ratio differs between functions, as a multiple of its size. */
static const double RATIO_SPREAD = 2;

/* The 97.5% point of Student's t, to within 2% from two degrees of freedom up. */
static double t_quantile(double degrees) {
    return 1.96 * (1 + 1.21 / degrees + 2.2 / (degrees * degrees));
}

static double samples_in(const TdRowSums *row, const uint64_t *cell) {
    return td_count_samples(row, cell, TD_METHOD_LEADER) +
           td_count_samples(row, cell, TD_METHOD_EVENTS);
}

/* Kish's effective number of blocks, less one. Writes each block's share of the samples. */
static double degrees_of_freedom(const TdRowSums *row, double shares[TD_N_BLOCKS]) {
    double all = samples_in(row, row->sound);
    double squares = 0;
    for (size_t block = 0; block < TD_N_BLOCKS; block++) {
        double samples = samples_in(row, td_block(row, block));
        squares += samples * samples;
        shares[block] = samples / all;
    }
    return squares > 0 ? all * all / squares - 1 : 0;
}

/* How far `other_values` is from the row's value; 0 where either is unknown. */
static double change(const TdRowSums *row, size_t quantity) {
    double difference = row->other_values[quantity] - row->values[quantity];
    return isfinite(difference) ? difference : 0;
}

/* The delete-a-block jackknife. */
static void add_block_variances(const TdRowSums *row, const double *shares, double weight,
                                double *variances) {
    for (size_t block = 0; block < TD_N_BLOCKS; block++) {
        double left = 1 - shares[block];
        if (!(left > 0 && left < 1))
            continue;
        for (size_t word = 0; word < row->layout->width; word++)
            row->other_cell[word] = row->sound[word] - td_block(row, block)[word];
        td_evaluate_like(row, row->other_cell, row->trust, row->other_counts, row->other_values);
        for (size_t q = 0; q < row->info->n_quantities; q++)
            variances[q] += weight * left * change(row, q) * change(row, q);
    }
}

static void evaluate_with(const TdRowSums *row, size_t event, double added) {
    memcpy(row->other_counts, row->counts, row->layout->n_events * sizeof *row->counts);
    row->other_counts[event] = fmax(0, row->counts[event] + added);
    td_binding_evaluate(row->binding, row->other_counts, row->other_values);
}

/* The standard error of one event's count under the prior, whose variance has `weight`. One sample
 * is added to it, so that an event with no samples is not certain to be zero. */
static double prior_error(const TdRowSums *row, size_t series, size_t event, double weight) {
    double samples = (double)row->sound[td_class_at(row, series, TD_WINDOWS_ENDING)];
    double each = 0;
    if (row->layout->series[series].method == TD_METHOD_LEADER) {
        double within = (double)row->sound[td_class_at(row, series, TD_WINDOWS_WITHIN)];
        samples += row->trust * (within - samples);
        each = WINDOW_VARIATION * row->counts[event] / fmax(samples, 1);
    } else {
        each = samples > 0 ? row->counts[event] / samples : td_mean_period(row->profile, event);
    }
    return each * sqrt(weight * samples + 1);
}

/* Propagates each event's error through the formulas. A max() may flatten one on one side, so the
 * count is moved both ways and the larger effect is taken. */
static void add_prior_variances(const TdRowSums *row, double weight, double *variances) {
    g_autofree double *upwards = g_new(double, row->info->n_quantities);
    for (size_t series = 0; series < row->layout->n_series; series++) {
        const TdSeries *own = &row->layout->series[series];
        for (size_t event = own->first_event; event < own->first_event + own->n_events; event++) {
            double error = row->info->owns[event] ? prior_error(row, series, event, weight) : 0;
            if (error == 0)
                continue;
            evaluate_with(row, event, error);
            for (size_t q = 0; q < row->info->n_quantities; q++)
                upwards[q] = fabs(change(row, q));
            evaluate_with(row, event, -error);
            for (size_t q = 0; q < row->info->n_quantities; q++)
                variances[q] += pow(fmax(upwards[q], fabs(change(row, q))), 2);
        }
    }
}

void td_add_noise_margins(const TdRowSums *row, double *margins) {
    double shares[TD_N_BLOCKS];
    double degrees = degrees_of_freedom(row, shares) + PRIOR_DEGREES_OF_FREEDOM;
    double weight = PRIOR_DEGREES_OF_FREEDOM / degrees;
    g_autofree double *of_blocks = g_new0(double, row->info->n_quantities);
    g_autofree double *prior = g_new0(double, row->info->n_quantities);
    add_block_variances(row, shares, 1 - weight, of_blocks);
    add_prior_variances(row, weight, prior);
    bool has_windows = td_count_samples(row, row->sound, TD_METHOD_LEADER) > 0;
    for (size_t q = 0; q < row->info->n_quantities; q++) {
        double most = has_windows ? INFINITY : MOST_OVERDISPERSION * prior[q] / weight;
        margins[q] += t_quantile(degrees) * sqrt(fmin(of_blocks[q] + prior[q], most));
    }
}

/* These are bounds and not noise, so those that push one way add up. */
void td_add_missing_margins(const TdRowSums *row, const double *missing, double *margins) {
    size_t n = row->info->n_quantities;
    g_autofree double *downwards = g_new0(double, n);
    g_autofree double *upwards = g_new0(double, n);
    for (size_t event = 0; event < row->layout->n_events; event++) {
        if (missing[event] == 0)
            continue;
        evaluate_with(row, event, missing[event]);
        for (size_t q = 0; q < n; q++)
            (change(row, q) > 0 ? upwards : downwards)[q] += fabs(change(row, q));
    }
    for (size_t q = 0; q < n; q++)
        margins[q] += fmax(upwards[q], downwards[q]);
}

/* A percentage near 0 or 100 has little room to differ, as a binomial proportion has. */
void td_add_mixing_margins(const TdRowSums *row, double share, double *margins) {
    for (size_t q = 0; q < row->info->n_quantities; q++) {
        double usual = (fabs(row->values[q]) + fabs(row->whole[q])) / 2;
        bool is_part = row->info->quantities[q].unit <= TD_UNIT_PERCENT && usual < 100;
        double spread = is_part ? sqrt(usual * (100 - usual)) : RATIO_SPREAD * usual;
        margins[q] += isfinite(spread) ? share * spread : 0;
    }
}
