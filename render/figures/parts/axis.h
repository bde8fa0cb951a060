/* A linear scale from 0, left to right. */
#pragma once

#include "render/figures/parts/sheet.h"

typedef struct {
    double x, width;
    double end; /* the value at the right edge */
} TdAxis;

static inline double td_axis_x(const TdAxis *axis, double value) {
    return axis->x + CLAMP(value / axis->end, 0, 1) * axis->width;
}

/* Faint lines at the axis's ticks, to be drawn over. */
void td_draw_gridlines(TdSheet *sheet, const TdAxis *axis, double top, double bottom);

/* The ticks, their numbers and the title, from the sheet's present height down. */
void td_draw_axis(TdSheet *sheet, const TdAxis *axis, const char *title);
