/* From counts and their errors to values, intervals and a row's quality. */
#include "metrics/estimate/estimate.h"

#include "metrics/estimate/counts.h"

#include <math.h>

static const double NORMAL_95 = 1.96;
/* The widest 95% margin of an ok row: in points for a node, and relative for another ratio. It
 * puts an error of 5 points three standard deviations out. */
static const double NODE_TOLERANCE = 3.3;
static const double METRIC_TOLERANCE = 0.13;
/* Estimates of blending err on the wide side, so that part of them is enough for the same odds. */
static const double BLENDING_WEIGHT = 0.5;
/* No node is surer than this many points: Intel's metrics register counts in steps of 0.4. */
static const double NODE_RESOLUTION = 0.13;
/* Blocks may show up to this many times the error of independent samples. Beyond that, the events'
 * samples were not stored in time order, and so do not share their blocks. */
static const double POISSON_LIMIT = 2;

enum {
    JOINED_BLOCKS = 3,
    FEWEST_BLOCKS = 6, /* that can show the noise of events that sample themselves */
    AMPLE_SAMPLES = 1000,
};

/* The errors of one quantity, as variances. */
typedef struct {
    double grouped[TD_N_BLOCKS]; /* each block's part, from `:S` groups */
    double sampled[TD_N_BLOCKS]; /* and from events that sample themselves */
    double doubt;                /* a standard deviation */
    double sparse, unseen, poisson;
    double blocks, measured; /* the least among the events that it reads */
} Errors;

struct TdEstimator {
    TdBinding *binding;
    const TdBindingInfo *info;
    TdCounter *counter;
    size_t n_events;
    double *counts;                 /* for each event */
    double *values, *above, *below; /* for each quantity */
    double *whole;                  /* the root's values */
    Errors *errors;
};

static const TdCount *evaluate(TdEstimator *estimator, const uint32_t *keys, size_t n_keys,
                               double *values) {
    const TdCount *counts = td_counter_count(estimator->counter, keys, n_keys);
    for (size_t e = 0; e < estimator->n_events; e++)
        estimator->counts[e] = counts[e].count;
    td_binding_evaluate(estimator->binding, estimator->counts, values);
    return counts;
}

TdEstimator *td_estimator_new(TdTally *tally, TdBinding *binding, bool raw) {
    TdEstimator *estimator = g_new0(TdEstimator, 1);
    estimator->binding = binding;
    estimator->info = td_binding_info(binding);
    estimator->counter = td_counter_new(tally, estimator->info->owns, estimator->info->weighs, raw);
    estimator->n_events = td_tally_layout(tally)->n_events;
    estimator->counts = g_new0(double, estimator->n_events);
    size_t n = estimator->info->n_quantities;
    estimator->values = g_new0(double, n);
    estimator->above = g_new0(double, n);
    estimator->below = g_new0(double, n);
    estimator->whole = g_new0(double, n);
    estimator->errors = g_new0(Errors, n);
    evaluate(estimator, &(uint32_t){TD_TALLY_ROOT}, 1, estimator->whole);
    return estimator;
}

void td_estimator_free(TdEstimator *estimator) {
    if (!estimator)
        return;
    td_counter_free(estimator->counter);
    g_free(estimator->counts);
    g_free(estimator->values);
    g_free(estimator->above);
    g_free(estimator->below);
    g_free(estimator->whole);
    g_free(estimator->errors);
    g_free(estimator);
}

static double sum_of_squares(const double *residuals) {
    double sum = 0;
    for (size_t block = 0; block < TD_N_BLOCKS; block++)
        sum += residuals[block] * residuals[block];
    return sum;
}

static void add_errors(Errors *errors, const TdCount *count, double slope) {
    double *residuals = count->method == TD_METHOD_LEADER ? errors->grouped : errors->sampled;
    for (size_t block = 0; block < TD_N_BLOCKS; block++)
        residuals[block] += slope * count->residuals[block];
    errors->sparse += slope * slope * count->sparse;
    errors->unseen += slope * slope * count->unseen;
    errors->doubt += slope * count->doubt;
    errors->poisson += slope * slope * count->poisson;
    errors->blocks = fmin(errors->blocks, count->blocks);
    if (count->method == TD_METHOD_LEADER)
        errors->measured = fmin(errors->measured, count->measured);
}

/* A formula's max() or min() flattens it on one side, which must not hide the error. */
static double change_per_step(double up, double down) {
    if (fabs(down) > 2 * fabs(up))
        return down;
    return fabs(up) > 2 * fabs(down) ? up : (up + down) / 2;
}

/* Carries one event's errors through the formulas, by their slopes over about one standard
 * deviation. */
static void propagate(TdEstimator *estimator, size_t event, const TdCount *count) {
    double step = sqrt(sum_of_squares(count->residuals) + count->sparse + count->unseen +
                       td_square(count->doubt) + count->poisson);
    if (step == 0)
        return;
    if (count->count > 0)
        step = CLAMP(step, count->count * 1e-6, count->count / 8);
    estimator->counts[event] = count->count + step;
    td_binding_evaluate(estimator->binding, estimator->counts, estimator->above);
    estimator->counts[event] = fmax(0, count->count - step);
    td_binding_evaluate(estimator->binding, estimator->counts, estimator->below);
    estimator->counts[event] = count->count;

    for (size_t q = 0; q < estimator->info->n_quantities; q++) {
        double value = estimator->values[q];
        double change = change_per_step(estimator->above[q] - value, value - estimator->below[q]);
        if (isfinite(change) && change != 0)
            add_errors(&estimator->errors[q], count, change / step);
    }
}

/* Student's 97.5% point over the normal one, squared, to within 2% from two degrees of freedom
 * up. The allowance for sparse samples stands for two more than the blocks give. */
static double student_factor(double blocks) {
    double freedom = blocks + 1;
    return pow(1 + 1.21 / freedom + 2.2 / (freedom * freedom), 2);
}

static double sampling_variance(const Errors *errors) {
    if (errors->blocks < FEWEST_BLOCKS)
        return errors->poisson;
    return fmin(sum_of_squares(errors->sampled) * student_factor(errors->blocks),
                POISSON_LIMIT * errors->poisson);
}

/* Adjacent blocks hold adjacent stretches, and a long run can span several. */
static double window_variance(const Errors *errors) {
    double joined[TD_N_BLOCKS] = {0};
    for (size_t block = 0; block < TD_N_BLOCKS; block++)
        for (size_t next = 0; next < JOINED_BLOCKS; next++)
            joined[block] += errors->grouped[(block + next) % TD_N_BLOCKS];
    double variance = fmax(sum_of_squares(errors->grouped), sum_of_squares(joined) / JOINED_BLOCKS);
    return variance * student_factor(errors->blocks);
}

static double blending_variance(const Errors *errors) {
    return td_square(errors->doubt) + errors->unseen;
}

/* Variation among windows that were counted whole widens the interval, as another run would differ
 * by that much, but it is no error in this run's value. */
static double noise_in_this_run(const Errors *errors) {
    if (errors->poisson > 0)
        return window_variance(errors) + sampling_variance(errors) + errors->sparse;
    return (window_variance(errors) + errors->sparse) * fmax(0, 1 - errors->measured);
}

static TdQuality judge_errors(double noise, double blending, double tolerance) {
    if (NORMAL_95 * sqrt(noise + BLENDING_WEIGHT * blending) <= tolerance)
        return TD_QUALITY_OK;
    return 4 * blending >= noise ? TD_QUALITY_BLENDED : TD_QUALITY_THIN;
}

static TdQuality judge_node(const TdEstimator *estimator, size_t q) {
    const Errors *errors = &estimator->errors[q];
    if (!isfinite(estimator->values[q]))
        return isfinite(estimator->whole[q]) ? TD_QUALITY_THIN : TD_QUALITY_OK;
    return judge_errors(noise_in_this_run(errors), blending_variance(errors), NODE_TOLERANCE);
}

/* A rare event is noisy in any row, which its interval shows. That alone does not make a row thin.
 */
static TdQuality judge_metric(const TdEstimator *estimator, size_t q, double samples) {
    const TdQuantity *quantity = &estimator->info->quantities[q];
    const Errors *errors = &estimator->errors[q];
    double usual = (fabs(estimator->values[q]) + fabs(estimator->whole[q])) / 2;
    if (quantity->whole_run_only || quantity->unit == TD_UNIT_COUNT || !isfinite(usual))
        return TD_QUALITY_OK;
    bool noise_counts = errors->poisson == 0 && samples < AMPLE_SAMPLES;
    return judge_errors(noise_counts ? noise_in_this_run(errors) : 0, blending_variance(errors),
                        METRIC_TOLERANCE * usual);
}

/* A row stands or falls by its shallowest nodes, or by its other ratios if it has no nodes. */
static TdQuality judge(const TdEstimator *estimator, const TdCount *counts) {
    const TdBindingInfo *info = estimator->info;
    double samples = 0;
    for (size_t e = 0; e < estimator->n_events; e++)
        if (info->weighs[e])
            samples += counts[e].samples;
    if (samples < TD_FEWEST_SAMPLES)
        return TD_QUALITY_THIN;

    int level = info->n_nodes ? INT_MAX : 0;
    for (size_t q = 0; q < info->n_nodes; q++)
        level = MIN(level, info->quantities[q].level);
    TdQuality worst = TD_QUALITY_OK;
    for (size_t q = 0; q < info->n_quantities; q++) {
        if (info->quantities[q].level != level)
            continue;
        TdQuality quality = level ? judge_node(estimator, q) : judge_metric(estimator, q, samples);
        worst = MAX(worst, quality);
    }
    return worst;
}

TdQuality td_estimate(TdEstimator *estimator, const uint32_t *keys, size_t n_keys,
                      TdInterval *intervals) {
    const TdCount *counts = evaluate(estimator, keys, n_keys, estimator->values);
    for (size_t q = 0; q < estimator->info->n_quantities; q++)
        estimator->errors[q] = (Errors){.blocks = TD_N_BLOCKS, .measured = 1};
    for (size_t e = 0; e < estimator->n_events; e++)
        propagate(estimator, e, &counts[e]);

    for (size_t q = 0; q < estimator->info->n_quantities; q++) {
        const Errors *errors = &estimator->errors[q];
        double value = estimator->values[q];
        double variance = window_variance(errors) + sampling_variance(errors) + errors->sparse +
                          blending_variance(errors);
        if (q < estimator->info->n_nodes && variance > 0)
            variance += td_square(NODE_RESOLUTION);
        double margin = NORMAL_95 * sqrt(variance);
        intervals[q] = (TdInterval){value, value - margin, value + margin};
    }
    return judge(estimator, counts);
}
