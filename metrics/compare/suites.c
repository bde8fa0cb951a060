#include "metrics/compare/steps.h"
#include "metrics/core.h"

/* In percent of a later run's time: how much must lie in functions that the first run has too. */
static const double least_common_share = 25;

static const char *function_at(const TdCoreState *state, const TdTally *functions, uint32_t key) {
    return td_row_names_function(
        state->names, td_labels_get(state->profile->labels, td_tally_label(functions, key)));
}

static GHashTable *function_names(const TdCore *core) {
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    const TdTally *functions = td_profile_rows(core->state->profile, TD_BY_FUNCTION);
    for (uint32_t key = 1; key < td_tally_n_keys(functions); key++)
        g_hash_table_add(names, (char *)function_at(core->state, functions, key));
    return names;
}

/* In percent of the core's time. */
static double share_in(const TdCore *core, GHashTable *names) {
    TdTally *functions = td_profile_rows(core->state->profile, TD_BY_FUNCTION);
    double weight = 0;
    for (uint32_t key = 1; key < td_tally_n_keys(functions); key++)
        if (g_hash_table_contains(names, function_at(core->state, functions, key)))
            weight += (double)td_core_measure(core->state, functions, &key, 1, NULL).weight;
    return 100 * weight / (double)MAX(core->total.weight, 1);
}

bool td_runs_are_alike(const TdComparedCore *core) {
    g_autoptr(GHashTable) names = NULL;
    for (size_t run = 1; run < core->n_runs; run++) {
        if (g_strcmp0(core->runs[0].report->program, core->runs[run].report->program) == 0)
            continue;
        if (!core->cores[0] || !core->cores[run])
            return false;
        if (!names)
            names = function_names(core->cores[0]);
        if (share_in(core->cores[run], names) < least_common_share)
            return false;
    }
    return true;
}
