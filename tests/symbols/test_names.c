/* Demangling, the suffixes of clones, and paths. */
#include "symbols/clones.h"
#include "symbols/demangle.h"
#include "symbols/dwarf/paths.h"
#include "symbols/file_kinds.h"

static void assert_demangled(const char *symbol, bool parameters, const char *expected) {
    g_autofree char *name = td_demangle(symbol, parameters);
    g_assert_cmpstr(name, ==, expected);
}

static void test_languages(void) {
    static const char *const CASES[][2] = {
        {"_ZN2ns4workIiEEvT_", "ns::work<int>"},
        {"_ZNK4Grid4sizeEv@plt", "Grid::size@plt"},
        {"_ZN4core3ptr13drop_in_place17h0123456789abcdefE", "core::ptr::drop_in_place"},
        {"_RNvNtCs1234_5crate4grid4step", "crate::grid::step"},
        {"__grid_tools_MOD_step", "grid_tools::step"},
        {"__grid.impl_MOD_step", "grid::step"},
        {"grid_mp_step_", "grid::step"},
        {"_QMgridPstep", "grid::step"},
        {"_QMgridSimplFstepPinner", "grid::step::inner"},
        {"_QFPinner", "inner"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++)
        assert_demangled(CASES[i][0], false, CASES[i][1]);
    assert_demangled("_ZN2ns4workIiEEvT_", true, "ns::work<int>(int)");
    assert_demangled("_ZNK4Grid4sizeEv", true, "Grid::size() const");
}

static void test_other_names_stay(void) {
    static const char *const NAMES[] = {
        "",
        "f",
        "i",
        "main",
        "dgemm_",
        "MAIN__",
        "s_mp_add",
        "BN_MOD_exp",
        "__BN_MOD_",
        "_QUERY",
        "_QP",
        "_Reset",
        "_Zone",
        "_mp_init_",
        "a@b",
        "memcpy@@GLIBC_2.14",
        "JS:*add app.js:1:13",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++)
        assert_demangled(NAMES[i], true, NAMES[i]);
}

/* Each parameter is a pair of the one before, so the name would double thirty times. */
static void test_exploding_name_stays_mangled(void) {
    g_autoptr(GString) symbol = g_string_new("_Z1f1PIiiE");
    for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTU"; *digit; digit++)
        g_string_append_printf(symbol, "S_IS%c_S%c_E", *digit, *digit);
    assert_demangled(symbol->str, false, "f");
    assert_demangled(symbol->str, true, symbol->str);
}

static void test_clones(void) {
    static const char *const CASES[][2] = {
        {"solve._omp_fn.0", "solve"},
        {"solve.part.0.isra.12.cold", "solve"},
        {"solve.constprop.0._omp_fn.3", "solve"},
        {"_Z5solvev.cold.1", "_Z5solvev"},
        {"solve.lto_priv.0", "solve"},
        {"_ZN1a5b..c17h0123456789abcdefE.llvm.99", "_ZN1a5b..c17h0123456789abcdefE"},
        {"solve.omp_outlined.omp_outlined_debug__.4", "solve"},
        {"solve_..omp_par.2", "solve_"},
        {"solve.DIR.OMP.PARALLEL.LOOP.2.split7", "solve"},
        {"inner.3", "inner"},
        {"runtime.init.0", "runtime.init.0"},
        {"main.part", "main.part"},
        {".omp_outlined..1", ".omp_outlined..1"},
        {"memcpy@GLIBC_2.2.5", "memcpy"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"_ZNSs4swapERSs@@GLIBCXX_3.4", "_ZNSs4swapERSs"},
        {"memcpy@plt", "memcpy@plt"},
        {"Grid.step@12", "Grid.step@12"},
        {"JS:*add node_modules/@scope/a.js", "JS:*add node_modules/@scope/a.js"},
        {"net/http.(*Pool).cold", "net/http.(*Pool).cold"},
    };
    g_autoptr(GStringChunk) strings = g_string_chunk_new(64);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++)
        g_assert_cmpstr(td_source_symbol(CASES[i][0], strings), ==, CASES[i][1]);

    uint64_t first = td_clone_name("f.lto_priv.0").homonym;
    g_assert_cmpuint(first, ==, td_clone_name("f.lto_priv.0.cold").homonym);
    g_assert_cmpuint(first, !=, td_clone_name("f.lto_priv.1").homonym);
    g_assert_cmpuint(td_clone_name("f.isra.1").homonym, ==, 0);
    g_assert_cmpuint(td_clone_name("f.part.0.lto_priv.0").homonym, ==, 0);
}

static void test_sources_in_a_relative_folder(void) {
    static const char *const CASES[][2] = {
        {"net/util.c", "net/util.c"}, {"network.c", "net/network.c"}, {"../util.c", "util.c"}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *path = td_source_path("net", CASES[i][0]);
        g_assert_cmpstr(path, ==, CASES[i][1]);
    }
}

static void test_system_paths(void) {
    g_assert_true(td_is_system_path("/lib64/libc.so.6"));
    g_assert_false(td_is_system_path("/library/app"));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/names/languages", test_languages);
    g_test_add_func("/names/others-stay", test_other_names_stay);
    g_test_add_func("/names/exploding", test_exploding_name_stays_mangled);
    g_test_add_func("/names/clones", test_clones);
    g_test_add_func("/names/relative-folder", test_sources_in_a_relative_folder);
    g_test_add_func("/names/system-paths", test_system_paths);
    return g_test_run();
}
