/* Whether two figures differ by more than sampling and the spread of repeats explain. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Of a test or an interval, and as the false discovery rate of a family of tests. */
#define TD_SIGNIFICANCE_LEVEL 0.05

/* One figure of one run. */
typedef struct {
    double value;
    double sampling_variance;
    double repeat_variance; /* among its repeats, sampling included */
    unsigned repeats;       /* that have the figure; at least 1 */
} TdMeasurement;

/* `repeats` holds the figure in each of `n` repeats, or NAN where one lacks it. */
TdMeasurement td_measurement(double value, double sampling_variance, const double *repeats,
                             size_t n);

/* The sampling variance that an estimator's interval implies; 0 if there is none. */
double td_interval_variance(double value, double low, double high);

/* Half the width of the 95% interval that the spread of repeats calls for; 0 without any. */
double td_repeats_margin(const TdMeasurement *measurement);

/* The p-value of their difference: the larger of those that sampling and the spread of repeats
 * give. */
double td_difference_p_value(const TdMeasurement *a, const TdMeasurement *b);

/* The probability that Student's t lies further from 0 than `t`. */
double td_student_tails(double t, double degrees);

/* A family of tests that a reader scans together, such as those of all rows. */
typedef GArray TdTests;

TdTests *td_tests_new(void);
/* A test whose `significant` is NULL counts among the others, but is never significant. */
void td_tests_add(TdTests *tests, double p_value, bool *significant);
/* Sets `significant` so that, on average, at most 5% of those set are false (Benjamini and
 * Hochberg's procedure). Frees the tests. */
void td_tests_decide(TdTests *tests);
