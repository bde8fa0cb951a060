#include "record/packing.h"

#include "record/counters.h"

#include <string.h>

typedef struct {
    TdCorePlan *core;
    const TdPlanOptions *options;
    const TdMachine *machine;
    TdCounterLimits limits;
    bool *usable; /* for each of the model's events, as is the next */
    bool *placed;
} Packer;

static bool is_usable(const TdCorePlan *core, const TdModelEvent *event, TdPlanMethod method) {
    /* No model says which of perf's generic events a driver has. */
    if (event->kind == TD_EVENT_HARDWARE && core->live && !td_host_samples(event->config))
        return false;
    bool can_sample = !event->metrics_register && !event->leads_metrics;
    /* A kernel without the register takes its codes for ordinary events, which count nothing. */
    bool can_be_read =
        method == TD_PLAN_LEADER && (!core->live || core->live->has_metrics_register);
    bool on_core = event->kind == TD_EVENT_CORE || event->kind == TD_EVENT_HARDWARE ||
                   event->kind == TD_EVENT_CACHE;
    /* An any-thread event would charge the sibling's work to our functions. */
    return on_core && !event->any_thread && (can_sample || can_be_read);
}

static const TdModelEvent *metrics_leader(const TdModel *model) {
    for (size_t i = 0; i < model->n_events; i++)
        if (model->events[i].leads_metrics)
            return &model->events[i];
    return NULL;
}

/* Leaves the group as it was if the event does not fit. `slots` goes before cycles, which as the
 * second member is the one that perf samples. */
static bool try_group(Packer *packer, GPtrArray *group, const TdModelEvent *event) {
    const TdModel *model = packer->core->model;
    const TdModelEvent *slots =
        event->metrics_register || event->leads_metrics ? metrics_leader(model) : NULL;
    g_autoptr(GPtrArray) larger = g_ptr_array_copy(group, NULL, NULL);
    if (slots && group->pdata[0] != slots)
        g_ptr_array_insert(larger, 0, (void *)slots);
    if (event != slots)
        g_ptr_array_add(larger, (void *)event);
    const TdPlanOptions *options = packer->options;
    if (!td_group_fits(model, larger, &packer->limits) ||
        (options->test && !options->test(packer->core, larger, options->test_data)))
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
        if (try_group(packer, packer->core->groups->pdata[i], event))
            return true;
    return false;
}

static bool place(Packer *packer, const TdModelEvent *event) {
    if (place_in_spare_counter(packer, event))
        return true;
    g_autoptr(GPtrArray) group = group_new(packer->core->model);
    if (!try_group(packer, group, event))
        return false;
    g_ptr_array_add(packer->core->groups, g_steal_pointer(&group));
    return true;
}

static bool is_contention(const TdQuantity *node) {
    return strcmp(node->id, "smt_contention") == 0;
}

static bool is_category(const TdQuantity *node) {
    return node->level == 1 && !is_contention(node);
}

/* False if it met an event that fits in no group, which is then no longer usable. */
static bool place_quantity(Packer *packer, size_t quantity) {
    const TdModel *model = packer->core->model;
    if (packer->machine->smt == TD_SMT_OFF && is_contention(&model->quantities[quantity]))
        return true;
    g_autofree bool *needed = g_new0(bool, model->n_events);
    if (td_model_needs(model, quantity, packer->machine, packer->usable, needed) == TD_SUPPORT_NONE)
        g_ptr_array_add(packer->core->missing, (char *)model->quantities[quantity].id);
    for (size_t i = 0; i < model->n_events; i++) {
        packer->core->leading[i] |= needed[i] && is_category(&model->quantities[quantity]);
        if (needed[i] && !packer->placed[i] && !place(packer, &model->events[i])) {
            packer->usable[i] = false;
            return false;
        }
    }
    return true;
}

static bool place_all(Packer *packer, const GArray *wanted) {
    TdCorePlan *core = packer->core;
    g_ptr_array_set_size(core->missing, 0);
    g_ptr_array_set_size(core->groups, 0);
    g_ptr_array_add(core->groups, group_new(core->model));
    memset(core->leading, 0, core->model->n_events);
    memset(packer->placed, 0, core->model->n_events);
    packer->placed[core->model->cycles] = true;
    for (size_t i = 0; i < wanted->len; i++)
        if (!place_quantity(packer, g_array_index(wanted, size_t, i)))
            return false;
    return true;
}

/* IPC is worth a spare counter, but not another group. */
static void add_instructions(Packer *packer) {
    const TdModel *model = packer->core->model;
    for (size_t i = 0; i < model->n_events; i++)
        if (g_strcmp0(model->events[i].generic, "instructions") == 0 && !packer->placed[i])
            place_in_spare_counter(packer, &model->events[i]);
}

void td_pack_groups(TdCorePlan *core, const GArray *wanted, const TdHost *host,
                    const TdPlanOptions *options, TdPlanMethod method) {
    const TdModel *model = core->model;
    g_autofree bool *usable = g_new(bool, model->n_events);
    g_autofree bool *placed = g_new(bool, model->n_events);
    for (size_t i = 0; i < model->n_events; i++)
        usable[i] = is_usable(core, &model->events[i], method);
    /* Arm's watchdog seldom uses a counter, so it is believed only where it was seen. */
    bool watchdog = host->watchdog && (model->layout != TD_LAYOUT_ARM || core->live);
    Packer packer = {
        core,   options, &host->machine, {host->machine.smt, watchdog, options->counters},
        usable, placed,
    };
    /* Without one event a quantity may take another form, so packing starts again. */
    while (!place_all(&packer, wanted))
        continue;
    add_instructions(&packer);
    for (size_t i = 0; model->precise && method == TD_PLAN_EVENTS && i < core->groups->len; i++)
        td_order_for_precision(model, core->groups->pdata[i], &packer.limits);
}
