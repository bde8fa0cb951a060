#include "base/error.h"
#include "metrics/engine/formula.h"

#include <math.h>
#include <string.h>

static double value_of(const char *text) {
    g_autoptr(GStringChunk) strings = g_string_chunk_new(64);
    g_autoptr(GError) error = NULL;
    size_t offset = 0;
    g_autoptr(TdProgram) formula = td_formula_parse(text, strings, &offset, &error);
    g_assert_no_error(error);
    g_autofree double *results = g_new(double, formula->len);
    td_program_run(formula, NULL, results);
    return results[formula->len - 1];
}

static void test_values(void) {
    static const struct {
        const char *text;
        double value;
    } cases[] = {
        {"1 + 2 * 3", 7},
        {"8 - 3 - 2", 3},
        {"8 / 4 / 2", 1},
        {"-(2) * -3", 6},
        {"1e3 + .5", 1000.5},
        {"min(3, 2) + MAX(1, 5)", 7},
        {"share(1, 0) + share(1, 4)", 0.25},
        {"1 + 1 if 0 else 2 + 3", 5},
        {"1 if 0 else 2 if 0 else 3", 3},
        {"7 if 1 else 1 / 0", 7},
        {"2 > = 2", 1},
        {"2 < 2", 0},
        {"1 | 1 & 0", 1},
        {"3 > 2 and not 1 == 2", 1},
        {"1 / 0 > 1 or 2 > 1", 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("%s", cases[i].text);
        g_assert_cmpfloat(value_of(cases[i].text), ==, cases[i].value);
    }
}

static void test_missing_values_spread(void) {
    static const char *const cases[] = {"1 / 0",           "max(0, 0 / 0)",         "min(0 / 0, 1)",
                                        "share(0 / 0, 0)", "1 if 0 / 0 > 1 else 2", "1 if 0"};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_true(isnan(value_of(cases[i])));
}

static void check_refused(const char *text, TdErrorCode code, size_t where) {
    g_autoptr(GStringChunk) strings = g_string_chunk_new(64);
    g_autoptr(GError) error = NULL;
    size_t offset = 0;
    g_assert_null(td_formula_parse(text, strings, &offset, &error));
    g_assert_error(error, TD_ERROR, (int)code);
    g_assert_cmpuint(offset, ==, where);
}

static void test_mistakes_have_their_place(void) {
    check_refused("", TD_ERROR_MALFORMED, 0);
    check_refused("a + * b", TD_ERROR_MALFORMED, 4);
    check_refused("(a + b", TD_ERROR_MALFORMED, 6);
    check_refused("a b", TD_ERROR_MALFORMED, 2);
    check_refused("min(a)", TD_ERROR_MALFORMED, 5);
    check_refused("min(0,5 * a, b)", TD_ERROR_MALFORMED, 11);
    check_refused("2,5 * a", TD_ERROR_MALFORMED, 1);
}

static void test_nesting_is_limited(void) {
    g_autofree char *opened = g_strnfill(TD_MAX_FORMULA_NESTING - 1, '(');
    g_autofree char *closed = g_strnfill(TD_MAX_FORMULA_NESTING - 1, ')');
    g_autofree char *deepest = g_strconcat(opened, "4", closed, NULL);
    g_assert_cmpfloat(value_of(deepest), ==, 4);
    for (const char *symbol = "(-"; *symbol; symbol++) {
        g_autofree char *endless = g_strnfill(1000000, *symbol);
        check_refused(endless, TD_ERROR_LIMIT, TD_MAX_FORMULA_NESTING);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/formula/values", test_values);
    g_test_add_func("/formula/missing-values-spread", test_missing_values_spread);
    g_test_add_func("/formula/mistakes-have-their-place", test_mistakes_have_their_place);
    g_test_add_func("/formula/nesting-is-limited", test_nesting_is_limited);
    return g_test_run();
}
