/* Breaks text into lines, on a terminal, in LaTeX and in figures. Lines break at spaces only, so
 * that names, options and ranges stay whole. The caller frees the lines, of which there is at least
 * one. */
#pragma once

#include "render/common/names.h"

/* A word that is too long for a line is shortened. */
GStrv td_wrap(const char *text, const TdRoom *room);

/* The same for a list of items between `separator`s, which breaks between items where it can. The
 * end of a line then stands for the separator. */
GStrv td_wrap_list(const char *text, const char *separator, const TdRoom *room);

/* For a terminal of `columns`: the lines joined, where the first starts in column `start` and the
 * others are indented by `indent`. Every word stays whole, so that a URL or a path can be copied.
 */
char *td_wrap_hanging(const char *text, int start, int indent, int columns);
