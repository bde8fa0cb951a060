#include "render/common/names.h"

#include <string.h>

static const char *const hard_names[] = {
    "void std::__introsort_loop<__gnu_cxx::__normal_iterator<int*, std::vector<int, "
    "std::allocator<int> > >, long, __gnu_cxx::__ops::_Iter_less_iter>(int*, int*, long)",
    "void std::__introsort_loop<__gnu_cxx::__normal_iterator<double*, std::vector<double, "
    "std::allocator<double> > >, long, __gnu_cxx::__ops::_Iter_less_iter>(double*, double*, long)",
    "fem::assembly::Element<3, double>::stiffness(fem::Mesh const&, unsigned long) const",
    "fem::assembly::Element<3, float>::stiffness(fem::Mesh const&, unsigned long) const",
    "fem::assembly::Element<2, float>::stiffness(fem::Mesh const&, unsigned long) const",
    "fem::reference::Element<2, float>::stiffness(fem::Mesh const&, unsigned long) const",
    "(anonymous namespace)::Solver::run(int)::{lambda(unsigned long)#1}::operator()(unsigned long) "
    "const",
    "(anonymous namespace)::Solver::run(int)::{lambda(unsigned long)#2}::operator()(unsigned long) "
    "const",
    "std::basic_ostream<char, std::char_traits<char> >& std::operator<< <std::char_traits<char> "
    ">(std::basic_ostream<char, std::char_traits<char> >&, char const*)",
    "<alloc::vec::Vec<T, A> as core::iter::traits::collect::Extend<T>>::extend",
    "<alloc::string::String as core::iter::traits::collect::Extend<T>>::extend",
    "the_kernel_that_updates_the_left_boundary_of_every_block_in_the_whole_grid",
    "the_kernel_that_updates_the_left_interior_of_every_block_in_the_whole_grid",
    "solver::計算する関数の名前がとても長いのですその一そしてまだまだ続くのでした",
    "solver::計算する関数の名前がとても長いのですその二そしてまだまだ続くのでした",
    NULL,
};

static TdRoom cells(int width) {
    return (TdRoom){width, td_measure_cells, NULL};
}

static void assert_shortens(const char *name, int width, const char *expected) {
    TdRoom room = cells(width);
    g_autofree char *shortened = td_shorten_name(name, &room);
    g_assert_cmpstr(shortened, ==, expected);
}

static void assert_stages(const char *name, int width, const char *expected) {
    TdRoom room = cells(width);
    g_auto(GStrv) shorter = td_shorter_names(name, &room);
    g_autofree char *joined = g_strjoinv("|", shorter);
    g_assert_cmpstr(joined, ==, expected);
}

static void test_stages(void) {
    assert_stages("void fem::detail::Grid<int>::fill<double>(double*) const", 45,
                  "fem::detail::Grid<int>::fill<double>(…) const|fem::detail::Grid<…>::fill<…>|"
                  "Grid<…>::fill<…>|Grid::fill|fill");
    assert_stages("solve(int)", 40, "solve");
    assert_stages("solve", 40, "");
}

static void test_parts_go_in_order(void) {
    const char *name = "void fem::detail::Grid<std::pair<int, int> >::fill<double>(double*) const";
    assert_shortens(name, 100, name);
    assert_shortens(name, 70, name + strlen("void "));
    assert_shortens(name, 62, "fem::detail::Grid<std::pair<…> >::fill<double>(double*) const");
    assert_shortens(name, 30, "fem::detail::Grid<…>::fill<…>");
    assert_shortens(name, 20, "Grid<…>::fill<…>");
    assert_shortens(name, 10, "Grid::fill");
    assert_shortens(name, 6, "fill");
    assert_shortens(name, 0, "");
}

static void test_names_that_only_look_like_cpp(void) {
    assert_shortens("<alloc::vec::Vec<T> as core::Extend<T>>::extend", 20, "<…Vec…>::extend");
    assert_shortens("Web Content helper thread", 20, "Web Content he…hread");
    assert_shortens("Matrix::operator<(Matrix const&) const", 18, "Matrix::operator<");
    assert_shortens("if_stmt_rule", 7, "if_stm…");
    assert_shortens("go/printer.(*printer).exprList", 20, "(*printer).exprList");
    assert_shortens("go/printer.(*printer).exprList", 10, "exprList");
    assert_shortens("go/parser.ParseFile", 12, "ParseFile");
    assert_shortens("runtime.mallocgc", 12, "mallocgc");
    assert_shortens("sources/solve.java", 12, "sources/…");
    g_assert_true(td_may_be_shown_as("go/printer.(*printer).exprList", "(*printer).exprList"));
}

static void test_cells(void) {
    g_assert_cmpfloat(td_measure_cells("a計e\u0301", NULL), ==, 4);
}

static void test_names_stay_apart(void) {
    for (int width = 28; width <= 120; width++) {
        TdRoom room = cells(width);
        g_auto(GStrv) shortened = td_shorten_names(hard_names, &room);
        for (GStrv name = shortened; *name; name++) {
            if (g_test_verbose() && width % 14 == 0)
                g_test_message("%s", *name);
            g_assert_false(g_strv_contains((const char *const *)name + 1, *name));
        }
    }
}

static void assert_table(const char *names, int width, const char *expected) {
    TdRoom room = cells(width);
    g_auto(GStrv) whole = g_strsplit(names, "|", -1);
    g_auto(GStrv) shortened = td_shorten_names((const char *const *)whole, &room);
    g_autofree char *joined = g_strjoinv("|", shortened);
    g_assert_cmpstr(joined, ==, expected);
}

static void test_one_rule_for_a_table(void) {
    const char *names = "hydro::CsrMatrix<double>::multiply|hydro::Hilbert::sort|hydro::halo|"
                        "hydro::CsrMatrix<double>::scatter_add|Other (9 rows)";
    assert_table(names, 37, names);
    assert_table(names, 36,
                 "hydro::CsrMatrix<…>::multiply|hydro::Hilbert::sort|hydro::halo|"
                 "hydro::CsrMatrix<…>::scatter_add|Other (9 rows)");
    assert_table(names, 22,
                 "CsrMatrix::multiply|Hilbert::sort|halo|CsrMatrix::scatter_add|Other (9 rows)");
    assert_table(names, 20,
                 "CsrMatrix::multiply|Hilbert::sort|halo|CsrMat…::scatter_add|Other (9 rows)");
    assert_table(names, 18, "multiply|sort|halo|scatter_add|Other (9 rows)");
}

static void test_classes_that_tell_names_apart_stay(void) {
    const char *names = "a::Jacobi::run|a::Sor::run|a::CsrMatrix::scatter_add";
    assert_table(names, 18, "Jacobi::run|Sor::run|CsrM…::scatter_add");
    assert_table(names, 12, "Jacobi::run|Sor::run|…scatter_add");
}

static void test_one_name_has_one_form(void) {
    assert_table("a::Grid::fill(int)|a::Grid::fill(int)|a::Grid::fill(long)", 16,
                 "Grid::fill(int)|Grid::fill(int)|Grid::fill(long)");
}

static int count_of(const char *text, char byte) {
    int count = 0;
    for (; *text; text++)
        count += *text == byte;
    return count;
}

static void assert_sound(const char *name, const char *shown) {
    if (g_test_verbose())
        g_test_message("%s", shown);
    for (const char *pair = "()[]{}"; *pair; pair += 2)
        g_assert_cmpint(count_of(shown, pair[0]), ==, count_of(shown, pair[1]));
    g_assert_true(!*shown || td_may_be_shown_as(name, shown));
}

static void test_brackets_close_and_names_are_found_again(void) {
    static const char *const tagged[] = {
        "normalise_all_rows [omp heat_equation.f90:20]",
        "normalise_all_rows [omp heat_equation.f90:120]",
        "grid::step [omp #2]",
        "f(int) [omp a.cc:2 #2]",
        "normalise [libsolver.so.3]",
        "normalise [libother.so]",
        "[unknown] [kernel.kallsyms]",
        "[anon 64 MiB #2]",
        "Vector::operator[] @ vector.h:12",
        "solve [rest] [libsolver.so]",
        "SYSV00000000 (deleted)",
        NULL,
    };
    const char *const *lists[] = {tagged, hard_names};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
        for (int width = 0; width <= 90; width++) {
            TdRoom room = cells(width);
            g_auto(GStrv) together = td_shorten_names(lists[list], &room);
            for (size_t i = 0; together[i]; i++) {
                g_autofree char *alone = td_shorten_name(lists[list][i], &room);
                assert_sound(lists[list][i], alone);
                assert_sound(lists[list][i], together[i]);
            }
        }
}

static void test_other_names_are_not_taken(void) {
    const char *name = "hydro::CsrMatrix<double>::multiply(int) const";
    g_assert_true(td_may_be_shown_as(name, "CsrMatrix<...>::multiply"));
    static const char *const others[] = {"",
                                         "ply",
                                         "multi",
                                         "Matrix::multiply",
                                         "hydro::multiply",
                                         "CsrMatrix<float>::multiply",
                                         "CsrMatrix",
                                         "double",
                                         "multiply(long)",
                                         "mu…x"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        g_assert_false(td_may_be_shown_as(name, others[i]));
}

static char *random_name(GRand *random) {
    static const char *const pieces[] = {"<",        ">",    "(",
                                         ")",        "::",   " ",
                                         "operator", "é",    "計",
                                         "a",        "word", ") const",
                                         "{",        ">(",   "(anonymous namespace)",
                                         "__1::",    "_",    "->",
                                         " [",       "]",    " [omp ",
                                         ":12",      "+0x1f"};
    GString *name = g_string_new(NULL);
    for (int left = g_rand_int_range(random, 0, 30); left > 0; left--)
        g_string_append(name, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    return g_string_free(name, FALSE);
}

static void test_any_text_fits_and_stays_valid(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        g_autofree char *start = random_name(random);
        g_auto(GStrv) names = g_new0(char *, 5);
        for (int i = 0; i < 4; i++) {
            g_autofree char *end = random_name(random);
            names[i] = g_strconcat(start, i ? end : "", NULL);
        }
        TdRoom room = cells(g_rand_int_range(random, 0, 40));
        g_auto(GStrv) shortened = td_shorten_names((const char *const *)names, &room);
        for (int i = 0; i < 4; i++) {
            g_assert_true(g_utf8_validate(shortened[i], -1, NULL));
            g_assert_cmpfloat(td_measure_cells(shortened[i], NULL), <=, room.width);
            g_assert_true(!*names[i] || td_may_be_shown_as(names[i], names[i]));
        }
    }
}

static void test_places_stay(void) {
    assert_shortens("grid::step [omp heat_equation.f90:88]", 26, "grid::step [omp …:88]");
    assert_shortens("normalise_all_rows [omp a.c:20]", 20, "normalise…ows […:20]");
    assert_shortens("normalise [omp a.c:20]", 12, "normalise…");
    assert_shortens("libopenblas_haswellp-r0.3.21.so+0x1a2b0", 18, "libopenb…+0x1a2b0");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/names/stay-apart", test_names_stay_apart);
    g_test_add_func("/names/one-rule", test_one_rule_for_a_table);
    g_test_add_func("/names/classes-stay", test_classes_that_tell_names_apart_stay);
    g_test_add_func("/names/one-form", test_one_name_has_one_form);
    g_test_add_func("/names/found-again", test_brackets_close_and_names_are_found_again);
    g_test_add_func("/names/not-taken", test_other_names_are_not_taken);
    g_test_add_func("/names/any-text", test_any_text_fits_and_stays_valid);
    g_test_add_func("/names/parts-go-in-order", test_parts_go_in_order);
    g_test_add_func("/names/not-cpp", test_names_that_only_look_like_cpp);
    g_test_add_func("/names/places", test_places_stay);
    g_test_add_func("/names/cells", test_cells);
    g_test_add_func("/names/stages", test_stages);
    return g_test_run();
}
