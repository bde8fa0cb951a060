#include "metrics/estimate/margins.h"

#include "profile/gaps.h"

#include <math.h>
#include <string.h>

/* The variance that independent samples would have counts as this many degrees of freedom. */
static const double PRIOR_DEGREES = 2;
/* Samples at a fixed period are no noisier than independent ones, unless groups take turns. What
 * blocks show beyond this many times that variance is the program's phases, and no error. */
static const double MOST_OVERDISPERSION = 2;
/* The coefficient of variation of one window's count, until blocks show it. */
static const double WINDOW_VARIATION = 0.5;
/* Times its size, how far a ratio outside the tree may be from other code's. */
static const double RATIO_SPREAD = 2;

/* The 97.5% point of Student's t, to within 2% from two degrees of freedom up. */
static double student(double degrees) {
    return 1.96 * (1 + 1.21 / degrees + 2.2 / (degrees * degrees));
}

static double samples_in(const TdRowSums *row, const uint64_t *cell) {
    return td_count_samples(row, cell, TD_METHOD_LEADER) +
           td_count_samples(row, cell, TD_METHOD_EVENTS);
}

/* Kish's effective number of blocks, less one. */
static double degrees_of_freedom(const TdRowSums *row) {
    double squares = 0;
    for (size_t block = 0; block < TD_N_BLOCKS; block++)
        squares += pow(samples_in(row, td_block(row, block)), 2);
    return squares > 0 ? pow(samples_in(row, row->sound), 2) / squares - 1 : 0;
}

/* How far the values at hand are from the row's; 0 where either is unknown. */
static double change(const TdRowSums *row, size_t quantity) {
    double difference = row->other_values[quantity] - row->values[quantity];
    return isfinite(difference) ? difference : 0;
}

/* The delete-a-block jackknife. */
static void add_block_variances(const TdRowSums *row, double weight, double *variances) {
    double samples = samples_in(row, row->sound);
    for (size_t block = 0; block < TD_N_BLOCKS; block++) {
        double left = 1 - samples_in(row, td_block(row, block)) / samples;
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

/* The standard error of one event's count: `weight` times the variance of independent samples, and
 * one sample more or less. */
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

/* A formula's max() flattens it on one side, so each count moves both ways and the larger effect
 * stands. */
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
    double degrees = degrees_of_freedom(row) + PRIOR_DEGREES;
    double weight = PRIOR_DEGREES / degrees;
    g_autofree double *of_blocks = g_new0(double, row->info->n_quantities);
    g_autofree double *prior = g_new0(double, row->info->n_quantities);
    add_block_variances(row, 1 - weight, of_blocks);
    add_prior_variances(row, weight, prior);
    bool has_windows = td_count_samples(row, row->sound, TD_METHOD_LEADER) > 0;
    for (size_t q = 0; q < row->info->n_quantities; q++) {
        double most = has_windows ? INFINITY : MOST_OVERDISPERSION * prior[q] / weight;
        margins[q] += student(degrees) * sqrt(fmin(of_blocks[q] + prior[q], most));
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
