/* How large a figure is. */
#pragma once

#include "render/options.h"

typedef struct {
    double width;   /* in layout units */
    double zoom;    /* points for each layout unit: 1 up to a page's width, and more beyond */
    double dpi;     /* of a PNG */
    bool in_pixels; /* the width was given so */
} TdSize;

/* From --width and --dpi, or the chart's defaults. Fails with a usage error. */
bool td_size_from_options(const TdRenderOptions *options, TdSize *size, GError **error);
