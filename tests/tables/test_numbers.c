#include "render/common/numbers.h"

#include <glib.h>
#include <math.h>

/* GLib's own macro would keep a pointer into a value that has gone. */
static void assert_reads(TdNumber number, const char *expected) {
    g_assert_cmpstr(number.text, ==, expected);
}

static void test_fixed_agrees_with_printf(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20000; i++) {
        double value = pow(10, g_rand_double_range(random, -3, 6));
        int decimals = g_rand_int_range(random, 0, 7);
        g_autofree char *expected = g_strdup_printf("%.*f", decimals, value);
        assert_reads(td_fixed(value, decimals), expected);
    }
}

static void assert_precise(double value) {
    g_autofree char *expected = g_strdup_printf("%.8g", value);
    assert_reads(td_precise(value), expected);
}

static void test_precise_agrees_with_printf(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20000; i++) {
        double scale = pow(10, -g_rand_int_range(random, 0, 14));
        assert_precise(g_rand_double_range(random, -1e8, 1e8) * scale);
        assert_precise((g_rand_int_range(random, 10000000, 99999999) + 0.5) * scale);
        assert_precise(g_rand_int_range(random, 1, 1000) * scale);
    }
    for (int exponent = -6; exponent < 8; exponent++)
        for (int step = -20; step <= 20; step++)
            assert_precise(pow(10, exponent) * (1 + step * 1e-9));
}

static void test_signs(void) {
    assert_reads(td_fixed(-0.04, 1), "0.0");
    assert_reads(td_signed(-0.06, 1), "-0.1");
    assert_reads(td_signed(10.94, 1), "+10.9");
    assert_reads(td_precise(-0.0), "0");
}

static void test_missing_numbers_are_empty(void) {
    assert_reads(td_fixed(NAN, 1), "");
    assert_reads(td_precise(INFINITY), "");
    assert_reads(td_magnitude(INFINITY, false), "");
    assert_reads(td_duration(NAN), "");
}

static void test_large_numbers(void) {
    assert_reads(td_grouped(UINT64_MAX), "18,446,744,073,709,551,615");
    assert_reads(td_precise(123456789012.0), "123456789012");
    assert_reads(td_fixed(1e300, 1), "1.000000e+300");
}

static void test_three_digits(void) {
    assert_reads(td_magnitude(812, false), "812");
    assert_reads(td_magnitude(999.6, false), "1.00k");
    assert_reads(td_magnitude(9217090344, true), "+9.22G");
    assert_reads(td_duration(0.85), "850 ms");
    assert_reads(td_in_unit(0.7149, TD_UNIT_RATIO), "0.71");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/numbers/fixed", test_fixed_agrees_with_printf);
    g_test_add_func("/numbers/precise", test_precise_agrees_with_printf);
    g_test_add_func("/numbers/signs", test_signs);
    g_test_add_func("/numbers/missing", test_missing_numbers_are_empty);
    g_test_add_func("/numbers/large", test_large_numbers);
    g_test_add_func("/numbers/three-digits", test_three_digits);
    return g_test_run();
}
