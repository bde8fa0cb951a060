/* Any text as ASCII that pdflatex sets with no package, in the OT1 or T1 encoding. */
#pragma once

#include "render/common/names.h"

/* A character that TeX's own fonts lack is written as its number: <U+4E2D>. */
void td_latex_escape(GString *out, const char *text);
/* The same in the typewriter font. */
void td_latex_name(GString *out, const char *text);

/* Upper bounds on the width of escaped text, in digits of the roman font: set in that font, and in
 * the typewriter font. They hold for Computer Modern, Times with Courier, and Libertine. */
TdMeasure td_latex_measure_words, td_latex_measure_names;

/* For the typewriter font, with each character and space in a cell of its own; and their number. */
void td_latex_code(GString *out, const char *text);
TdMeasure td_latex_measure_code;
