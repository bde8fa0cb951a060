#include "metrics/compare/statistics.h"

#include "base/index.h"

#include <math.h>

static const double RISK = 0.05;
/* Intervals aim at 95% and are held to covering 90%, so the tests trust them that far. */
static const double DEVIATIONS_FOR_90 = 1.645;

enum {
    MOST_FREEDOM = 200, /* where t is as good as normal */
    BISECTIONS = 40,
};

static unsigned whole_freedom(double freedom) {
    return (unsigned)fmax(1, fmin(freedom + 1e-9, MOST_FREEDOM));
}

/* The finite series for whole degrees of freedom. Rounding them down errs on the safe side. */
double td_student_tails(double t, double freedom) {
    unsigned n = whole_freedom(freedom);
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

static double student_95(double freedom) {
    static double known[MOST_FREEDOM + 1];
    unsigned n = whole_freedom(freedom);
    if (known[n] == 0) {
        double low = 0, high = 16;
        for (int i = 0; i < BISECTIONS; i++) {
            double middle = (low + high) / 2;
            *(td_student_tails(middle, n) > RISK ? &low : &high) = middle;
        }
        known[n] = high;
    }
    return known[n];
}

TdMeasurement td_measurement(double value, double sampling, const double *repeats, size_t n) {
    TdMeasurement measurement = {value, sampling, 0, 0};
    double mean = 0, squares = 0;
    for (size_t i = 0; i < n; i++) {
        if (!isfinite(repeats[i]))
            continue;
        double step = repeats[i] - mean;
        mean += step / ++measurement.repeats;
        squares += step * (repeats[i] - mean);
    }
    /* The spread of repeats holds their sampling noise too, which must not count twice. */
    if (measurement.repeats > 1)
        measurement.scatter =
            fmax(0, squares / (measurement.repeats - 1) / measurement.repeats - sampling);
    return measurement;
}

double td_interval_variance(double value, double low, double high) {
    /* The longer side, since the other may have been clamped. fmax() passes over NAN. */
    double deviation = fmax(0, fmax(high - value, value - low)) / DEVIATIONS_FOR_90;
    return deviation * deviation;
}

/* Satterthwaite's term for a variance that was estimated from `repeats` figures. */
static double doubt(double scatter, unsigned repeats) {
    return scatter > 0 ? scatter * scatter / (repeats - 1) : 0;
}

double td_repeats_margin(const TdMeasurement *measurement) {
    if (measurement->scatter == 0)
        return 0;
    double variance = measurement->sampling + measurement->scatter;
    double freedom = variance * variance / doubt(measurement->scatter, measurement->repeats);
    return student_95(freedom) * sqrt(variance);
}

double td_difference_chance(const TdMeasurement *a, const TdMeasurement *b) {
    /* A run that was made once is taken to scatter as each repeat of the other does. */
    double scatter_a = a->scatter * (b->repeats < 2 ? 1 + a->repeats : 1);
    double scatter_b = b->scatter * (a->repeats < 2 ? 1 + b->repeats : 1);
    double variance = a->sampling + b->sampling + scatter_a + scatter_b;
    double distance = fabs(a->value - b->value);
    if (variance == 0)
        return distance == 0;
    double doubts = doubt(scatter_a, a->repeats) + doubt(scatter_b, b->repeats);
    double freedom = doubts > 0 ? variance * variance / doubts : MOST_FREEDOM;
    return isfinite(variance) ? td_student_tails(distance / sqrt(variance), freedom) : 1;
}

typedef struct {
    double chance;
    bool *significant;
} Test;

TdTests *td_tests_new(void) {
    return g_array_new(FALSE, FALSE, sizeof(Test));
}

void td_tests_add(TdTests *tests, double chance, bool *significant) {
    Test test = {chance, significant};
    g_array_append_val(tests, test);
}

static int by_chance(const void *a, const void *b) {
    return TD_COMPARE(((const Test *)a)->chance, ((const Test *)b)->chance);
}

void td_tests_decide(TdTests *tests) {
    g_array_sort(tests, by_chance);
    size_t passed = tests->len;
    while (passed > 0 &&
           g_array_index(tests, Test, passed - 1).chance > RISK * (double)passed / tests->len)
        passed--;
    for (size_t i = 0; i < passed; i++)
        if (g_array_index(tests, Test, i).significant)
            *g_array_index(tests, Test, i).significant = true;
    g_array_unref(tests);
}
