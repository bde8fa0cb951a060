#include "metrics/compare/statistics.h"

#include "base/index.h"

#include <math.h>

/* The estimator's 95% intervals are only required to cover 90% of true values, so they are read as
 * 90% intervals: this many standard deviations to each side. */
static const double DEVIATIONS_FOR_90 = 1.645;

enum {
    MOST_DEGREES = 200, /* where t is as good as normal */
    /* An interval is itself estimated, from a few dozen blocks of time at most. That hardly matters
     * at 95%, but it does at the small p-values that many tests call for. */
    SAMPLING_DEGREES = 20,
    BISECTIONS = 40,
};

static unsigned whole_degrees(double degrees) {
    return (unsigned)fmax(1, fmin(degrees + 1e-9, MOST_DEGREES));
}

/* The finite series for whole degrees of freedom. Rounding them down errs on the safe side. */
double td_student_tails(double t, double degrees) {
    unsigned n = whole_degrees(degrees);
    double angle = atan(fabs(t) / sqrt(n)), cosine = cos(angle);
    bool odd = n % 2;
    double term = odd ? cosine : 1, sum = 0;
    for (unsigned power = odd; power + 2 <= n; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    double inside = odd ? (angle + sin(angle) * sum) / G_PI_2 : sin(angle) * sum;
    return fmax(0, 1 - inside);
}

static double student_95(double degrees) {
    static double known[MOST_DEGREES + 1];
    unsigned n = whole_degrees(degrees);
    if (known[n] == 0) {
        double low = 0, high = 16;
        for (int i = 0; i < BISECTIONS; i++) {
            double middle = (low + high) / 2;
            *(td_student_tails(middle, n) > TD_SIGNIFICANCE_LEVEL ? &low : &high) = middle;
        }
        known[n] = high;
    }
    return known[n];
}

TdMeasurement td_measurement(double value, double sampling_variance, const double *repeats,
                             size_t n) {
    TdMeasurement measurement = {value, sampling_variance, 0, 0};
    double mean = 0, squares = 0;
    for (size_t i = 0; i < n; i++) {
        if (!isfinite(repeats[i]))
            continue;
        double step = repeats[i] - mean;
        mean += step / ++measurement.repeats;
        squares += step * (repeats[i] - mean);
    }
    if (measurement.repeats > 1)
        measurement.repeat_variance = squares / (measurement.repeats - 1);
    measurement.repeats = MAX(measurement.repeats, 1);
    return measurement;
}

double td_interval_variance(double value, double low, double high) {
    /* The longer side, since the other may have been clamped. fmax() passes over NAN. */
    double deviation = fmax(0, fmax(high - value, value - low)) / DEVIATIONS_FOR_90;
    return deviation * deviation;
}

double td_repeats_margin(const TdMeasurement *measurement) {
    /* The spread of repeats holds their sampling noise too, which must not count twice. */
    double variance = measurement->repeat_variance / measurement->repeats;
    double excess = variance - measurement->sampling_variance;
    if (!(excess > 0))
        return 0;
    /* Satterthwaite's degrees of freedom: only the excess was estimated from the few repeats. */
    double degrees = (measurement->repeats - 1) * (variance / excess) * (variance / excess);
    return student_95(degrees) * sqrt(variance);
}

static double p_value_of(double distance, double variance, double degrees) {
    if (distance == 0 || !isfinite(variance))
        return 1;
    return td_student_tails(distance / sqrt(variance), degrees);
}

double td_difference_p_value(const TdMeasurement *a, const TdMeasurement *b) {
    double distance = a->value - b->value;
    double by_sampling =
        p_value_of(distance, a->sampling_variance + b->sampling_variance, SAMPLING_DEGREES);
    double degrees = a->repeats + b->repeats - 2;
    if (degrees == 0)
        return by_sampling;
    /* The larger of Welch's variance and the pooled one. Pooling gives a variance to a run that has
     * no repeats. */
    double pooled =
        (a->repeat_variance * (a->repeats - 1) + b->repeat_variance * (b->repeats - 1)) / degrees;
    double variance = fmax(a->repeat_variance / a->repeats + b->repeat_variance / b->repeats,
                           pooled / a->repeats + pooled / b->repeats);
    return fmax(by_sampling, p_value_of(distance, variance, degrees));
}

typedef struct {
    double p_value;
    bool *significant;
} Test;

TdTests *td_tests_new(void) {
    return g_array_new(FALSE, FALSE, sizeof(Test));
}

void td_tests_add(TdTests *tests, double p_value, bool *significant) {
    Test test = {p_value, significant};
    g_array_append_val(tests, test);
}

static int by_p_value(const void *a, const void *b) {
    return TD_COMPARE(((const Test *)a)->p_value, ((const Test *)b)->p_value);
}

void td_tests_decide(TdTests *tests) {
    g_array_sort(tests, by_p_value);
    size_t passed = tests->len;
    while (passed > 0 && g_array_index(tests, Test, passed - 1).p_value >
                             TD_SIGNIFICANCE_LEVEL * (double)passed / tests->len)
        passed--;
    for (size_t i = 0; i < passed; i++)
        if (g_array_index(tests, Test, i).significant)
            *g_array_index(tests, Test, i).significant = true;
    g_array_unref(tests);
}
