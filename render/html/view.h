/* The data behind the page's table and flame graph: one view for each core type of each run.
 * page/data.js gives its form. */
#pragma once

#include "render/html/row_figures.h"

void td_write_view(const TdView *view);
