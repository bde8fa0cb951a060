#include "render/figures/figures.h"

#include "render/figures/layout.h"

/* Takes `scene`, which is NULL if its layout failed. */
static bool write_scene(TdScene *scene, TdSceneWriter *writer, GString *out, GError **error) {
    g_autoptr(TdScene) owned = scene;
    return owned && writer(owned, out, error);
}

bool td_write_svg(const TdReport *report, const TdRenderOptions *options, GString *out,
                  GError **error) {
    return write_scene(td_lay_out_report(report, options, error), td_scene_svg, out, error);
}

bool td_write_png(const TdReport *report, const TdRenderOptions *options, GString *out,
                  GError **error) {
    return write_scene(td_lay_out_report(report, options, error), td_scene_png, out, error);
}

bool td_write_pdf(const TdReport *report, const TdRenderOptions *options, GString *out,
                  GError **error) {
    return write_scene(td_lay_out_report(report, options, error), td_scene_pdf, out, error);
}

bool td_write_comparison_svg(const TdComparison *comparison, const TdRenderOptions *options,
                             GString *out, GError **error) {
    return write_scene(td_lay_out_comparison(comparison, options, error), td_scene_svg, out, error);
}

bool td_write_comparison_png(const TdComparison *comparison, const TdRenderOptions *options,
                             GString *out, GError **error) {
    return write_scene(td_lay_out_comparison(comparison, options, error), td_scene_png, out, error);
}

bool td_write_comparison_pdf(const TdComparison *comparison, const TdRenderOptions *options,
                             GString *out, GError **error) {
    return write_scene(td_lay_out_comparison(comparison, options, error), td_scene_pdf, out, error);
}

bool td_check_figure_options(const TdRenderOptions *options, GError **error) {
    TdSize size;
    return td_size_from_options(options, &size, error);
}

void td_figures_warm_up(void) {
    td_fonts_load_early();
}
