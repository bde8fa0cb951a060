/* The figures' typeface: Liberation Sans, which has the metrics of Arial and Helvetica. */
#pragma once

#include "base/error.h"

#include <pango/pangocairo.h>

/* Shares of the font size that a line of text takes above and below its baseline. */
#define TD_ASCENT 0.78
#define TD_DESCENT 0.22

typedef struct {
    double size;
    bool bold;
} TdFont;

/* Loads the fonts, or waits for the thread that does. It must succeed before any other call. */
bool td_fonts_load(GError **error);
void td_fonts_load_early(void);

/* Kerning only ever tightens a line, so this is room enough in viewers with and without it. */
double td_text_width(TdFont font, const char *text);

/* Draws with the origin on the baseline, at the fraction `anchor` of the text's width. */
void td_text_paint(cairo_t *cairo, TdFont font, const char *text, double anchor);

/* A font file that holds only the characters of `text`, or NULL if none can be made. */
GBytes *td_font_subset(bool bold, const char *text);
