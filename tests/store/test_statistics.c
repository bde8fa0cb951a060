#include "metrics/compare/statistics.h"

#include <math.h>

static void test_student_against_tables(void) {
    static const struct {
        double degrees, t, tails;
    } TABLE[] = {
        {1, 12.706, 0.05}, {2, 4.303, 0.05},  {3, 5.841, 0.01},  {4, 2.776, 0.05},
        {5, 6.869, 0.001}, {10, 2.228, 0.05}, {30, 2.750, 0.01}, {120, 1.980, 0.05},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(TABLE); i++)
        g_assert_cmpfloat_with_epsilon(td_student_tails(TABLE[i].t, TABLE[i].degrees),
                                       TABLE[i].tails, TABLE[i].tails / 200);
}

static void test_margin_of_repeats(void) {
    const double repeats[] = {40, NAN, 42, 44};
    TdMeasurement exact = td_measurement(42, 0, repeats, G_N_ELEMENTS(repeats));
    g_assert_cmpfloat_with_epsilon(td_repeats_margin(&exact), 4.303 * 2 / sqrt(3), 0.001);
    TdMeasurement noisy = td_measurement(42, 4, repeats, G_N_ELEMENTS(repeats));
    g_assert_cmpfloat(td_repeats_margin(&noisy), ==, 0);
}

static double normal(GRand *random) {
    double radius = sqrt(-2 * log(1 - g_rand_double(random)));
    return radius * cos(2 * G_PI * g_rand_double(random));
}

/* Each repeat has a sampling noise of 0.3, and differs from the next by 1 besides. */
static TdMeasurement measured(GRand *random, double truth, unsigned n) {
    double repeats[8], mean = 0;
    for (unsigned i = 0; i < n; i++) {
        repeats[i] = truth + normal(random) + 0.3 * normal(random);
        mean += repeats[i] / n;
    }
    return td_measurement(mean, 0.3 * 0.3 / n, repeats, n);
}

enum {
    TRIALS = 1000,
    ROWS = 20,
};

/* The share of comparisons in which any row is significant, when the first moves by `change`. */
static double alarm_rate(unsigned before, unsigned after, double change) {
    g_autoptr(GRand) random = g_rand_new_with_seed(before * 8 + after);
    unsigned alarms = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        bool any = false;
        TdTests *tests = td_tests_new();
        for (int row = 0; row < ROWS; row++) {
            TdMeasurement a = measured(random, 0, before);
            TdMeasurement b = measured(random, row == 0 ? change : 0, after);
            td_tests_add(tests, td_difference_p_value(&a, &b), &any);
        }
        td_tests_decide(tests);
        alarms += any;
    }
    g_test_message("%u and %u repeats, change %g: %u alarms", before, after, change, alarms);
    return (double)alarms / TRIALS;
}

static void test_scatter_raises_few_false_alarms(void) {
    g_assert_cmpfloat(alarm_rate(2, 2, 0), <, 0.08);
    g_assert_cmpfloat(alarm_rate(3, 3, 0), <, 0.08);
    g_assert_cmpfloat(alarm_rate(5, 5, 0), <, 0.08);
    g_assert_cmpfloat(alarm_rate(5, 1, 0), <, 0.08);
    g_assert_cmpfloat(alarm_rate(1, 3, 0), <, 0.08);
}

static void test_real_changes_show(void) {
    g_assert_cmpfloat(alarm_rate(5, 5, 5), >, 0.95);
    g_assert_cmpfloat(alarm_rate(3, 3, 12), >, 0.9);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/statistics/student", test_student_against_tables);
    g_test_add_func("/statistics/margin", test_margin_of_repeats);
    g_test_add_func("/statistics/false-alarms", test_scatter_raises_few_false_alarms);
    g_test_add_func("/statistics/power", test_real_changes_show);
    return g_test_run();
}
