/* The rows that tables and charts of memory show: the slowest, the rest, and the whole. */
#pragma once

#include "render/options.h"

typedef struct {
    GPtrArray *rows; /* of TdRow; all but the whole are sure to have accesses */
    GStrv titles;
    size_t n_chosen; /* the first rows, which are single ones */
} TdMemoryRows;

TdMemoryRows td_choose_memory_rows(const TdCore *core, const TdRenderOptions *options);
void td_memory_rows_deinit(TdMemoryRows *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TdMemoryRows, td_memory_rows_deinit)
