/* The layout check must itself be able to fail. */
#include "tests/figures/faults.h"

static const TdPen pen = {{8, false}, 0, TD_ALIGN_LEFT};

static TdScene *scene_with_word(void) {
    g_assert_true(td_fonts_load(NULL));
    TdScene *scene = td_scene_new((TdSize){.width = 100, .zoom = 1}, false);
    scene->height = 100;
    td_scene_box(scene, (TdRect){0, 0, 100, 30}, 0xeeeeee, NULL);
    td_scene_text(scene, pen, 10, 10, "word");
    return scene;
}

static void assert_fault(const TdScene *scene, const char *expected) {
    g_autofree char *faults = td_scene_faults(scene);
    if (expected)
        g_assert_nonnull(strstr(faults, expected));
    else
        g_assert_cmpstr(faults, ==, "");
}

static void test_text_faults(void) {
    static const struct {
        double size, x, middle;
        const char *fault;
    } cases[] = {
        {7, 10, 20, NULL},        {6.9, 10, 20, "too small"},      {8, 20, 14, "meets other text"},
        {8, 10, 30, "straddles"}, {8, 90, 50, "leaves the scene"}, {8, 10, 98, "leaves the scene"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(TdScene) scene = scene_with_word();
        TdPen other = {{cases[i].size, false}, 0, TD_ALIGN_LEFT};
        td_scene_text(scene, other, cases[i].x, cases[i].middle, "other");
        assert_fault(scene, cases[i].fault);
    }
}

static void test_covered_text(void) {
    g_autoptr(TdScene) boxed = scene_with_word(), struck = scene_with_word();
    td_scene_box(boxed, (TdRect){12, 8, 2, 2}, 0, NULL);
    assert_fault(boxed, "painted over");
    td_scene_line(struck, (TdLine){0, 10, 50, 10}, 0, 0.5);
    assert_fault(struck, "struck through");
}

/* Adobe's published Helvetica widths, in thousandths: H 722, e 556, l 222, o 556, W 944. */
static void test_metrics_are_helveticas(void) {
    g_assert_true(td_fonts_load(NULL));
    g_assert_cmpfloat_with_epsilon(td_text_width((TdFont){1000, false}, "HelloW"), 3222, 2);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/faults/text", test_text_faults);
    g_test_add_func("/faults/covered", test_covered_text);
    g_test_add_func("/font/metrics", test_metrics_are_helveticas);
    return g_test_run();
}
