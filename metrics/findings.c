#include "metrics/findings.h"

#include "base/index.h"
#include "metrics/findings_in_kernel.h"
#include "metrics/loss.h"
#include "metrics/memory/steps.h"
#include "metrics/parallel/imbalance.h"
#include "metrics/spot_findings.h"

enum {
    ROWS_CONSIDERED = 12
};

/* The part of the whole run that the row's bottleneck takes. Useful work keeps its order, but below
 * zero, so that it comes after every stall. */
static double cost(const TdCore *core, const TdRow *row) {
    double part = td_slots_lost(row->share, &row->values[row->bound]);
    return td_is_retiring(core->info->quantities[row->bound].root_id) ? -1 / part : part;
}

static int by_falling_cost(const void *a, const void *b, void *core) {
    return TD_COMPARE(cost(core, *(const TdRow *const *)b), cost(core, *(const TdRow *const *)a));
}

TdFindings td_core_findings(const TdCore *core) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_autoptr(GPtrArray) callers = g_ptr_array_new();
    for (size_t rank = 0; rank < MIN(core->n_rows, ROWS_CONSIDERED); rank++) {
        const TdRow *row = td_core_row(core, rank);
        if (row->label && td_label_is_broken_stack(row->label))
            continue;
        /* Functions that are too short to tell apart may still be judged together. */
        if (row->bound < 0 && row->sound_caller) {
            row = row->sound_caller;
            g_ptr_array_add(callers, (void *)row);
        }
        if (row->bound >= 0 && row->share >= TD_LEAST_SHARE && !g_ptr_array_find(rows, row, NULL))
            g_ptr_array_add(rows, (void *)row);
    }
    if (rows->len == 0 && core->whole->bound >= 0 && core->whole->activity == TD_USEFUL)
        g_ptr_array_add(rows, (void *)core->whole);
    g_ptr_array_sort_with_data(rows, by_falling_cost, (void *)core);

    TdFindings findings = {0};
    td_add_parallel_findings(core, &findings);
    for (size_t i = 0; i < MIN(rows->len, TD_MOST_OF_A_KIND); i++) {
        const TdRow *row = rows->pdata[i];
        findings.items[findings.count++] =
            (TdFinding){.row = row,
                        .with_callees = g_ptr_array_find(callers, row, NULL),
                        .node = (size_t)row->bound};
    }
    td_add_memory_findings(core, &findings);
    td_add_page_finding(core, &findings);
    td_add_spot_findings(core, &findings);
    return findings;
}
