/* The few rows that deserve attention first, in plain words. */
#include "metrics/core.h"

#include <string.h>

enum {
    MOST_FINDINGS = 3,
    ROWS_CONSIDERED = 12,
};

/* In percent of the time. VTune highlights nothing smaller either. */
static const double least_share = 5;

/* The part of the whole run that the row's bottleneck takes. Useful work comes last. */
static double cost(const TdCore *core, const TdRow *row) {
    const TdQuantity *node = &core->info->quantities[row->bound];
    double part = row->share * row->values[row->bound].value;
    return strcmp(node->root_id, "retiring") == 0 ? -1 / part : part;
}

static int by_falling_cost(const void *a, const void *b, void *core) {
    return TD_COMPARE(cost(core, *(const TdRow *const *)b), cost(core, *(const TdRow *const *)a));
}

static char *subject(const TdCore *core, const TdRow *row, bool with_callees) {
    if (row == &core->total)
        return core->info->is_one_of_several ? g_strconcat("The time on ", core->info->pmu, NULL)
                                             : g_strdup("The whole run");
    return g_strdup_printf("%s%s (%.0f%% of %s)", row->name,
                           with_callees ? " with its callees" : "", row->share,
                           core->info->weight_name);
}

static TdFinding describe(const TdCore *core, const TdRow *row, bool with_callees) {
    const TdQuantity *node = &core->info->quantities[row->bound];
    const TdValue *value = &row->values[row->bound];
    g_autofree char *who = subject(core, row, with_callees);
    g_autofree char *margin = row->quality == TD_QUALITY_OK
                                  ? g_strdup("")
                                  : g_strdup_printf(" ± %.0f", MAX(value->value - value->low,
                                                                   value->high - value->value));
    g_autofree char *text =
        g_strdup_printf("%s: %s, %s%.0f%s%% of its %s.%s%s", who, node->title,
                        node->estimate ? "an estimated " : "", value->value, margin,
                        node->unit == TD_UNIT_SLOTS ? "slots" : "cycles", node->meaning ? " " : "",
                        node->meaning ? node->meaning : "");
    return (TdFinding){row, td_row_names_keep(core->state->names, text), node->advice};
}

const TdFinding *td_core_findings(const TdCore *core, size_t *n_findings) {
    TdCoreState *state = core->state;
    if (!state->findings) {
        g_autoptr(GPtrArray) rows = g_ptr_array_new();
        g_autoptr(GPtrArray) callers = g_ptr_array_new();
        for (size_t rank = 0; rank < MIN(core->n_rows, ROWS_CONSIDERED); rank++) {
            const TdRow *row = td_core_row(core, rank);
            /* Functions that are too short to tell apart may still be judged together. */
            if (row->bound < 0 && row->sound_caller) {
                row = row->sound_caller;
                g_ptr_array_add(callers, (void *)row);
            }
            if (row->bound >= 0 && row->share >= least_share && !g_ptr_array_find(rows, row, NULL))
                g_ptr_array_add(rows, (void *)row);
        }
        if (rows->len == 0 && core->total.bound >= 0)
            g_ptr_array_add(rows, (void *)&core->total);
        g_ptr_array_sort_with_data(rows, by_falling_cost, (void *)core);

        state->n_findings = MIN(rows->len, MOST_FINDINGS);
        state->findings = td_core_allocate(state, state->n_findings, sizeof(TdFinding));
        for (size_t i = 0; i < state->n_findings; i++)
            state->findings[i] =
                describe(core, rows->pdata[i], g_ptr_array_find(callers, rows->pdata[i], NULL));
    }
    *n_findings = state->n_findings;
    return state->findings;
}
