/* Decides which core of each run is compared with which, and on what quantities. */
#include "base/clock.h"
#include "metrics/compare/steps.h"

#include <string.h>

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

static bool is_busiest(const TdReport *report, const TdCore *core) {
    const TdCore *busiest = report->cores;
    for (size_t i = 1; i < report->n_cores; i++)
        if (report->cores[i].total.weight > busiest->total.weight)
            busiest = &report->cores[i];
    return core == busiest;
}

/* Two hybrid CPUs pair their cores by PMU. Where either CPU has one core type, the busiest core of
 * each is paired. */
static void place_core(TdComparison *comparison, size_t run, const TdCore *core) {
    const TdReport *first = comparison->runs[0].report, *report = comparison->runs[run].report;
    const char *pmu = core->info->pmu;
    bool by_time = first->n_cores == 1 || report->n_cores == 1;
    bool stands_in = by_time && is_busiest(report, core);
    for (size_t i = 0; i < comparison->n_cores; i++) {
        TdComparedCore *compared = &comparison->cores[i];
        bool takes_stand_in = by_time && is_busiest(first, compared->cores[0]);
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

static bool is_user_only(const char *event_name) {
    const char *modifiers = strchr(event_name, ':');
    return modifiers && strchr(modifiers, 'u') && !strchr(modifiers, 'k');
}

bool td_weighs_alike(const TdCore *a, const TdCore *b) {
    const char *one = a->info->weight_name, *other = b->info->weight_name;
    /* perf falls back to either clock, under several spellings, but :u leaves the kernel out. */
    return g_str_equal(one, other) ||
           (td_is_clock(one) && td_is_clock(other) && is_user_only(one) == is_user_only(other));
}

/* Notices */

static const char *model_of(const TdCore *core) {
    return core->info->model_title ? core->info->model_title : "no model";
}

/* The first of the events that measure the core's time. They all count the same privilege levels.
 */
static const TdEvent *clock_of(const TdRun *run, const TdCore *core) {
    size_t event = 0;
    while (event + 1 < run->profile->n_events && !core->info->weighs[event])
        event++;
    return &run->profile->events[event];
}

static void note_differences(TdComparison *comparison, const TdComparedCore *core, size_t run) {
    const TdCore *a = core->cores[0], *b = core->cores[run];
    const TdRun *first = &comparison->runs[0], *other = &comparison->runs[run];
    GPtrArray *notices = comparison->notices;
    if (g_strcmp0(a->info->model, b->info->model) != 0 &&
        !td_notices_have(comparison->notices, "different-cpus"))
        td_notices_add(notices, "different-cpus",
                       "%s (%s) and %s (%s) are compared on the nodes that they share in the same "
                       "unit. Each CPU has its own formulas, pipeline width and clock rate, so "
                       "small changes mean little.",
                       first->label, model_of(a), other->label, model_of(b));
    else if (g_strcmp0(a->info->model, b->info->model) == 0 &&
             a->info->n_nodes != b->info->n_nodes &&
             !td_notices_have(comparison->notices, "different-events"))
        td_notices_add(notices, "different-events",
                       "%s and %s were recorded with different events, so only the nodes that all "
                       "runs have are compared. Record each run with the same command.",
                       first->label, other->label);
    if (td_notices_have(comparison->notices, "different-clocks"))
        return;
    const TdEvent *x = clock_of(first, a), *y = clock_of(other, b);
    if (x->exclude_kernel != y->exclude_kernel || x->exclude_user != y->exclude_user)
        td_notices_add(notices, "different-clocks",
                       "%s and %s differ in whether kernel or user code was counted, which changes "
                       "the whole program's figures. Record each run with the same command.",
                       first->label, other->label);
    else if (!td_weighs_alike(a, b))
        td_notices_add(notices, "different-clocks",
                       "%s measures time in %s and %s in %s, so no change in time is given. Record "
                       "each run with the same command.",
                       first->label, a->info->weight_name, other->label, b->info->weight_name);
}

void td_pair_cores(TdComparison *comparison) {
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
        for (size_t run = 1; core->cores[0] && run < comparison->n_runs; run++)
            if (core->cores[run])
                note_differences(comparison, core, run);
    }
}
