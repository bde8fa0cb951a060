#include "render/figures/parts/axis.h"

#include "render/common/numbers.h"

#include <math.h>

enum {
    LEAST_TICK_SPACING = 24
};

static double tick_step(const TdAxis *axis) {
    double most = CLAMP(axis->width / LEAST_TICK_SPACING, 1, 8);
    double least = axis->end / most, power = pow(10, floor(log10(least)));
    static const double multiples[] = {1, 2, 2.5, 5};
    for (size_t i = 0; i < G_N_ELEMENTS(multiples); i++)
        if (least <= multiples[i] * power)
            return multiples[i] * power;
    return 10 * power;
}

static int tick_count(const TdAxis *axis) {
    return (int)(axis->end / tick_step(axis) + 1e-9) + 1;
}

void td_draw_gridlines(TdSheet *sheet, const TdAxis *axis, double top, double bottom) {
    for (int i = 0; i < tick_count(axis); i++) {
        double x = td_axis_x(axis, i * tick_step(axis));
        td_scene_box(sheet->scene, (TdRect){x - 0.2, top, 0.4, bottom - top}, TD_RULE, NULL);
    }
}

/* Centred on `x`, unless that would cross a margin. */
static void draw_centred(TdSheet *sheet, double x, const char *text) {
    text = td_sheet_cut(sheet, TD_SMALL, text, td_sheet_width(sheet));
    double half = td_text_width(TD_SMALL, text) / 2;
    td_scene_text(sheet->scene, (TdPen){TD_SMALL, TD_MUTED, TD_ALIGN_CENTRE},
                  CLAMP(x, sheet->left + half, sheet->right - half), sheet->y + 4.5, text);
}

/* 1G and 2.5G, not 1.00G and 2.50G. */
static TdNumber tick_text(const TdAxis *axis, double value) {
    if (axis->end < 1e4 || value < 1e3)
        return td_precise(value);
    TdNumber rounded = td_magnitude(value, false);
    char *suffix = NULL;
    TdNumber tick = td_precise(g_ascii_strtod(rounded.text, &suffix));
    g_strlcat(tick.text, suffix, sizeof tick.text);
    return tick;
}

void td_draw_axis(TdSheet *sheet, const TdAxis *axis, const char *title) {
    td_draw_gridlines(sheet, axis, sheet->y, sheet->y + 2);
    sheet->y += 2;
    for (int i = 0; i < tick_count(axis); i++) {
        double value = i * tick_step(axis);
        draw_centred(sheet, td_axis_x(axis, value), tick_text(axis, value).text);
    }
    sheet->y += 9;
    draw_centred(sheet, axis->x + axis->width / 2, title);
    sheet->y += 10;
}
