#include "render/common/wrap.h"

static void assert_lines(const char *text, const char *separator, double width,
                         const char *expected) {
    g_auto(GStrv) lines = td_wrap_list(text, separator, &(TdRoom){width, td_measure_cells, NULL});
    g_autofree char *joined = g_strjoinv("|", lines);
    g_assert_cmpstr(joined, ==, expected);
    g_assert_nonnull(lines[0]);
}

static void test_words(void) {
    assert_lines("", " ", 10, "");
    assert_lines("point --symfs at a copy", " ", 10, "point|--symfs at|a copy");
    assert_lines("in ns::Type::method now", " ", 8, "in|method|now");
}

static void test_lists(void) {
    assert_lines("1 sample; 1.70 s", "; ", 14, "1 sample|1.70 s");
    assert_lines("a; one two three; b", "; ", 8, "a|one two|three; b");
}

static void test_hanging(void) {
    g_autofree char *text =
        td_wrap_hanging("see it at https://example.org/a/page or né à", 6, 2, 12);
    g_assert_cmpstr(text, ==, "see it\n  at\n  https://example.org/a/page\n  or né à");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/wrap/words", test_words);
    g_test_add_func("/wrap/lists", test_lists);
    g_test_add_func("/wrap/hanging", test_hanging);
    return g_test_run();
}
