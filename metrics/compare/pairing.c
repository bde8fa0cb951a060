/* Decides which core of each run is compared with which, and on what quantities. */
#include "metrics/compare/likeness.h"
#include "metrics/compare/steps.h"
#include "metrics/core.h"

static TdComparedCore *add_core(TdComparison *comparison) {
    TdComparedCore *core = &comparison->cores[comparison->n_cores++];
    core->n_runs = comparison->n_runs;
    core->runs = comparison->runs;
    core->cores = g_new0(const TdCore *, comparison->n_runs);
    return core;
}

const TdCore *td_first_core(const TdComparedCore *core) {
    size_t run = 0;
    while (!core->cores[run])
        run++;
    return core->cores[run];
}

static bool is_busiest(const TdCore *core) {
    return core && core->state->is_busiest;
}

/* Two hybrid CPUs pair their cores by PMU. Where either CPU has one core type, the busiest core of
 * each is paired. */
static void place_core(TdComparison *comparison, size_t run, const TdCore *core) {
    const TdReport *first = comparison->runs[0].report, *report = comparison->runs[run].report;
    const char *pmu = core->info->pmu;
    bool by_time = first->n_cores == 1 || report->n_cores == 1;
    bool stands_in = by_time && is_busiest(core);
    for (size_t i = 0; i < comparison->n_cores; i++) {
        TdComparedCore *compared = &comparison->cores[i];
        bool takes_stand_in = by_time && is_busiest(compared->cores[0]);
        bool pairs = stands_in == takes_stand_in &&
                     (stands_in || g_strcmp0(td_first_core(compared)->info->pmu, pmu) == 0);
        if (pairs && !compared->cores[run]) {
            compared->cores[run] = core;
            return;
        }
    }
    add_core(comparison)->cores[run] = core;
}

static bool is_shared(const TdComparedCore *core, const TdQuantity *quantity) {
    for (size_t run = 0; run < core->n_runs; run++) {
        if (!core->cores[run])
            continue;
        int index = td_core_quantity(core->cores[run], quantity->id);
        if (index < 0 || core->cores[run]->info->quantities[index].unit != quantity->unit ||
            (core->cores[run]->info->quantities[index].level > 0) != (quantity->level > 0))
            return false;
    }
    return true;
}

static void share_quantities(TdComparedCore *core) {
    const TdBindingInfo *info = td_first_core(core)->info;
    g_autofree int *place = g_new(int, info->n_quantities);
    core->quantities = g_new(TdQuantity, info->n_quantities);
    for (size_t i = 0; i < info->n_quantities; i++) {
        TdQuantity quantity = info->quantities[i];
        place[i] = is_shared(core, &quantity) ? (int)core->n_quantities : -1;
        if (place[i] < 0)
            continue;
        quantity.parent = quantity.parent < 0 ? -1 : place[quantity.parent];
        core->quantities[core->n_quantities++] = quantity;
        core->n_nodes += i < info->n_nodes;
    }
}

/* Notices */

static const char *model_of(const TdCore *core) {
    return core->info->model_title ? core->info->model_title : "no model";
}

static void note_differences(TdComparison *comparison, const TdComparedCore *core, size_t run) {
    const TdCore *a = core->cores[0], *b = core->cores[run];
    const TdRun *first = &comparison->runs[0], *other = &comparison->runs[run];
    GPtrArray *notices = comparison->notices;
    if (g_strcmp0(a->info->model, b->info->model) != 0 &&
        !td_notices_have(notices, "different-cpus"))
        td_notices_add(notices, "different-cpus",
                       "%s (%s) and %s (%s) have different formulas, so trust only large changes.",
                       first->label, model_of(a), other->label, model_of(b));
    else if (g_strcmp0(a->info->model, b->info->model) == 0 &&
             a->info->n_nodes != b->info->n_nodes && !td_notices_have(notices, "different-events"))
        td_notices_add(
            notices, "different-events",
            "%s and %s have different events, so only the nodes that all runs have are compared.",
            first->label, other->label);
    td_notice_unlikeness(core, run, notices);
}

void td_pair_cores(TdComparison *comparison, bool merges_are_jobs) {
    size_t most = 0;
    for (size_t run = 0; run < comparison->n_runs; run++)
        most += comparison->runs[run].report->n_cores;
    comparison->cores = g_new0(TdComparedCore, most);
    comparison->n_cores = 0;
    for (size_t run = 0; run < comparison->n_runs; run++) {
        for (size_t i = 0; i < comparison->runs[run].report->n_cores; i++)
            place_core(comparison, run, &comparison->runs[run].report->cores[i]);
    }
    for (size_t i = 0; i < comparison->n_cores; i++) {
        TdComparedCore *core = &comparison->cores[i];
        share_quantities(core);
        core->unlikeness = g_new0(TdUnlikeness, core->n_runs);
        for (size_t run = 1; run < core->n_runs; run++) {
            core->unlikeness[run] = td_find_unlikeness(core, run, merges_are_jobs);
            if (core->unlikeness[run] != TD_UNLIKE_CORES)
                note_differences(comparison, core, run);
        }
    }
}
