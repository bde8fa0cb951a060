#include "render/figures/figures.h"

#include "render/figures/layout.h"
#include "render/tables/latex_text.h"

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

static bool put_caption(const TdScene *scene, GString *out, G_GNUC_UNUSED GError **error) {
    g_string_append_printf(out, "%s\n", scene->caption);
    return true;
}

static bool put_latex_caption(const TdScene *scene, GString *out, G_GNUC_UNUSED GError **error) {
    td_latex_escape(out, scene->caption);
    g_string_append(out, "%\n");
    return true;
}

/* One of `report` and `comparison` is NULL. */
static bool write_caption(const TdReport *report, const TdComparison *comparison,
                          TdRenderOptions options, TdSceneWriter *writer, GString *out,
                          GError **error) {
    options.bare = true;
    return write_scene(report ? td_lay_out_report(report, &options, error)
                              : td_lay_out_comparison(comparison, &options, error),
                       writer, out, error);
}

bool td_write_caption(const TdReport *report, const TdRenderOptions *options, GString *out,
                      GError **error) {
    return write_caption(report, NULL, *options, put_caption, out, error);
}

bool td_write_latex_caption(const TdReport *report, const TdRenderOptions *options, GString *out,
                            GError **error) {
    return write_caption(report, NULL, *options, put_latex_caption, out, error);
}

bool td_write_comparison_caption(const TdComparison *comparison, const TdRenderOptions *options,
                                 GString *out, GError **error) {
    return write_caption(NULL, comparison, *options, put_caption, out, error);
}

bool td_write_comparison_latex_caption(const TdComparison *comparison,
                                       const TdRenderOptions *options, GString *out,
                                       GError **error) {
    return write_caption(NULL, comparison, *options, put_latex_caption, out, error);
}

bool td_check_figure_options(const TdRenderOptions *options, GError **error) {
    TdSize size;
    return td_size_from_options(options, &size, error);
}

void td_figures_warm_up(void) {
    td_fonts_load_early();
}
