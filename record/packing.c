#include "record/packing.h"

#include "record/counters.h"
#include "record/trial.h"

#include <string.h>

typedef struct {
    TdCorePlan *core;
    const TdHost *host;
    TdCounterLimits limits;
    bool *usable; /* for each of the model's events, as is the next */
    bool *placed;
    TdTrial last_fault;
} Packer;

static bool is_usable(const TdCorePlan *core, const TdModelEvent *event, TdPlanMethod method) {
    bool can_sample = !event->metrics_register && !event->leads_metrics;
    /* A kernel without the register takes its codes for ordinary events, which count nothing. */
    bool can_be_read =
        method == TD_PLAN_LEADER && (!core->live || core->live->has_metrics_register);
    bool on_core = event->kind == TD_EVENT_CORE || event->kind == TD_EVENT_HARDWARE ||
                   event->kind == TD_EVENT_CACHE || event->kind == TD_EVENT_SOFTWARE;
    /* An any-thread event would charge the sibling's work to our functions. */
    return on_core && !event->any_thread && (can_sample || can_be_read);
}

static bool works(Packer *packer, const GPtrArray *group) {
    if (td_can_try(packer->host, packer->core))
        packer->last_fault = td_try_group(packer->host, packer->core, group);
    return packer->last_fault == TD_TRIAL_PASSED;
}

static const TdModelEvent *metrics_leader(const TdModel *model) {
    for (size_t i = 0; i < model->n_events; i++)
        if (model->events[i].leads_metrics)
            return &model->events[i];
    return NULL;
}

/* Leaves the group as it was if the event does not fit. `slots` goes before cycles, which as the
 * second member is the one that perf samples. */
static bool try_adding(Packer *packer, GPtrArray *group, const TdModelEvent *event) {
    const TdModel *model = packer->core->model;
    const TdModelEvent *slots =
        event->metrics_register || event->leads_metrics ? metrics_leader(model) : NULL;
    g_autoptr(GPtrArray) larger = g_ptr_array_copy(group, NULL, NULL);
    if (slots && group->pdata[0] != slots)
        g_ptr_array_insert(larger, 0, (void *)slots);
    if (event != slots)
        g_ptr_array_add(larger, (void *)event);
    packer->last_fault = TD_TRIAL_PASSED;
    if (!td_group_fits(model, larger, &packer->limits) || !works(packer, larger))
        return false;

    g_ptr_array_set_size(group, 0);
    g_ptr_array_extend(group, larger, NULL, NULL);
    for (size_t i = 0; i < group->len; i++)
        packer->placed[(const TdModelEvent *)group->pdata[i] - model->events] = true;
    return true;
}

static GPtrArray *group_new(const TdModel *model) {
    GPtrArray *group = g_ptr_array_new();
    g_ptr_array_add(group, &model->events[model->cycles]);
    return group;
}

static bool place_in_spare_counter(Packer *packer, const TdModelEvent *event) {
    for (size_t i = 0; i < packer->core->groups->len; i++)
        if (try_adding(packer, packer->core->groups->pdata[i], event))
            return true;
    return false;
}

/* An event that fails beside others may only have met a counter that is not there, so it is given
 * up only when it fails in a group of its own. */
static bool place(Packer *packer, size_t index) {
    const TdModelEvent *event = &packer->core->model->events[index];
    if (packer->placed[index] || place_in_spare_counter(packer, event))
        return true;
    g_autoptr(GPtrArray) group = group_new(packer->core->model);
    if (!try_adding(packer, group, event)) {
        packer->usable[index] = false;
        packer->core->faults[index] = packer->last_fault;
        return false;
    }
    g_ptr_array_add(packer->core->groups, g_steal_pointer(&group));
    return true;
}

/* Sets `needed` for the events of a quantity, or notes that it is missing. */
static void find_needs(Packer *packer, size_t quantity, bool *needed) {
    const TdModel *model = packer->core->model;
    const TdMachine *machine = &packer->host->machine;
    if (machine->smt == TD_SMT_OFF && td_is_contention(&model->quantities[quantity]))
        return;
    if (td_model_needs(model, quantity, machine, packer->usable, needed) == TD_SUPPORT_NONE)
        g_ptr_array_add(packer->core->missing, (char *)model->quantities[quantity].id);
}

/* False if it met an event that fits in no group, which is then no longer usable. */
static bool place_needed(Packer *packer, const bool *needed, double least_rate) {
    const TdModel *model = packer->core->model;
    for (size_t i = 0; i < model->n_events; i++)
        if (needed[i] && model->events[i].most_per_cycle >= least_rate && !place(packer, i))
            return false;
    return true;
}

/* The categories are differences of large counts, which must therefore be of the same moments. So
 * where they need two groups, it is the small corrections that go to the second. */
static bool place_categories(Packer *packer, const GArray *wanted) {
    TdCorePlan *core = packer->core;
    for (size_t i = 0; i < wanted->len; i++)
        if (td_is_category(&core->model->quantities[g_array_index(wanted, size_t, i)]))
            find_needs(packer, g_array_index(wanted, size_t, i), core->in_level_1);
    static const double falling_rates[] = {2, 1, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(falling_rates); i++)
        if (!place_needed(packer, core->in_level_1, falling_rates[i]))
            return false;
    return true;
}

static bool place_all(Packer *packer, const GArray *wanted) {
    TdCorePlan *core = packer->core;
    const TdModel *model = core->model;
    g_ptr_array_set_size(core->missing, 0);
    g_ptr_array_set_size(core->groups, 0);
    g_ptr_array_add(core->groups, group_new(model));
    memset(core->in_level_1, 0, model->n_events);
    memset(packer->placed, 0, model->n_events);
    packer->placed[model->cycles] = true;
    if (!place_categories(packer, wanted))
        return false;
    for (size_t i = 0; i < wanted->len; i++) {
        size_t quantity = g_array_index(wanted, size_t, i);
        g_autofree bool *needed = g_new0(bool, model->n_events);
        if (!td_is_category(&model->quantities[quantity]))
            find_needs(packer, quantity, needed);
        if (!place_needed(packer, needed, 0))
            return false;
    }
    return true;
}

/* IPC is worth a spare counter, but not another group. */
static void add_instructions(Packer *packer) {
    const TdModel *model = packer->core->model;
    for (size_t i = 0; i < model->n_events; i++)
        if (g_strcmp0(model->events[i].generic, "instructions") == 0 && packer->usable[i] &&
            !packer->placed[i])
            place_in_spare_counter(packer, &model->events[i]);
}

void td_pack_groups(TdCorePlan *core, const GArray *wanted, const TdHost *host,
                    const TdPlanOptions *options, TdPlanMethod method) {
    const TdModel *model = core->model;
    g_autofree bool *usable = g_new(bool, model->n_events);
    g_autofree bool *placed = g_new(bool, model->n_events);
    for (size_t i = 0; i < model->n_events; i++)
        usable[i] =
            core->faults[i] == TD_TRIAL_PASSED && is_usable(core, &model->events[i], method);
    /* Arm's watchdog seldom uses a counter, so it is believed only where it was seen. */
    bool watchdog = host->watchdog && (model->layout != TD_LAYOUT_ARM || core->live);
    Packer packer = {
        core,   host,   {host->machine.smt, watchdog, options->counters},
        usable, placed, TD_TRIAL_PASSED,
    };
    g_autoptr(GPtrArray) cycles_alone = group_new(model);
    if (core->faults[model->cycles] != TD_TRIAL_PASSED)
        return;
    if (!works(&packer, cycles_alone)) {
        core->faults[model->cycles] = packer.last_fault;
        g_ptr_array_set_size(core->groups, 0);
        return;
    }
    /* Without one event a quantity may take another form, so packing starts again. */
    while (!place_all(&packer, wanted))
        continue;
    add_instructions(&packer);
    for (size_t i = 0; model->precise && method == TD_PLAN_EVENTS && i < core->groups->len; i++)
        td_order_for_precision(model, core->groups->pdata[i], &packer.limits);
}
