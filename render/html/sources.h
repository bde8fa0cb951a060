#pragma once

#include "render/html/row_figures.h"

/* The member `sources`, which holds the hot lines of the first few of `rows`. */
void td_write_sources(const TdView *view, const GPtrArray *rows);
