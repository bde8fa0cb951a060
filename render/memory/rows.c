#include "render/memory/rows.h"

#include "metrics/memory/memory.h"
#include "render/common/rows.h"
#include "render/common/wording.h"

enum {
    DEFAULT_ROWS = 10
};

TdMemoryRows td_choose_memory_rows(const TdCore *core, const TdRenderOptions *options) {
    g_autoptr(GArray) ranks =
        td_rows_by_latency(core, td_row_limit(core->n_rows, options, DEFAULT_ROWS));
    GPtrArray *rows = g_ptr_array_new();
    for (guint i = 0; i < ranks->len; i++)
        g_ptr_array_add(rows, (void *)td_core_row(core, g_array_index(ranks, size_t, i)));
    GStrv titles = g_renew(char *, td_chosen_titles(core, ranks), rows->len + 3);

    const TdRow *rest = td_core_rest(core, (const size_t *)ranks->data, ranks->len);
    if (rest && rest->memory) {
        titles[rows->len] = g_strdup("All others");
        g_ptr_array_add(rows, (void *)rest);
    }
    titles[rows->len] = g_strdup(TD_WHOLE_PROGRAM);
    g_ptr_array_add(rows, (void *)&core->total);
    titles[rows->len] = NULL;
    return (TdMemoryRows){rows, titles, ranks->len};
}

void td_memory_rows_deinit(TdMemoryRows *rows) {
    g_ptr_array_unref(rows->rows);
    g_strfreev(rows->titles);
}
