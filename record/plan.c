#include "record/plan.h"

#include "base/error.h"
#include "record/kernels.h"
#include "record/packing.h"
#include "record/trial.h"

static void core_clear(void *data) {
    TdCorePlan *core = data;
    g_ptr_array_unref(core->groups);
    g_free(core->in_level_1);
    g_free(core->faults);
    g_ptr_array_unref(core->missing);
    td_model_free(core->model);
}

static bool add_core(TdPlan *plan, TdModel *model, const char *pmu, const TdCorePmu *live) {
    if (!model)
        return false;
    TdCorePlan core = {model,
                       pmu,
                       live,
                       g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                       g_new0(bool, model->n_events),
                       g_new0(TdTrial, model->n_events),
                       g_ptr_array_new()};
    g_array_append_val(plan->cores, core);
    return true;
}

static bool add_cores(TdPlan *plan, const TdHost *host, const char *spec, GError **error) {
    for (size_t i = 0; i < host->pmus->len; i++) {
        const TdCorePmu *pmu = &g_array_index(host->pmus, TdCorePmu, i);
        bool is_hybrid = host->pmus->len > 1 || g_str_has_prefix(pmu->name, "cpu_");
        if (!add_core(plan, td_model_choose(spec, &host->machine, pmu->name, error),
                      is_hybrid ? pmu->name : NULL, pmu))
            return false;
    }
    if (plan->cores->len)
        return true;

    TdModel *first = td_model_choose(spec, &host->machine, NULL, error);
    if (!add_core(plan, first, first && first->n_core_types ? first->core_types[0].pmu : NULL,
                  NULL))
        return false;
    for (size_t i = 1; i < first->n_core_types; i++)
        if (!add_core(plan, td_model_load(first->core_types[i].model, error),
                      first->core_types[i].pmu, NULL))
            return false;
    return true;
}

bool td_append_named(const TdModel *model, const char *name, GArray *wanted) {
    size_t before = wanted->len;
    for (size_t i = 0; i < model->n_sets; i++)
        if (g_ascii_strcasecmp(model->sets[i].name, name) == 0)
            g_array_append_vals(wanted, model->sets[i].quantities, model->sets[i].n_quantities);
    for (size_t i = 0; i < model->n_quantities; i++)
        if (g_ascii_strcasecmp(model->quantities[i].id, name) == 0 &&
            !(model->quantities[i].whole_run_only && td_model_instead(model, name)))
            g_array_append_val(wanted, i);
    return wanted->len > before;
}

static bool check_name(const TdPlan *plan, const char *name, GError **error) {
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < plan->cores->len; i++)
        if (td_append_named(td_plan_core(plan, i)->model, name, found))
            return true;

    const TdModel *model = td_plan_core(plan, 0)->model;
    if (td_model_instead(model, name))
        return td_fail(error, TD_ERROR_UNSUPPORTED, "--metrics: %s cannot record %s. %s",
                       model->name, name, td_model_instead(model, name));
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (size_t i = 0; i < model->n_sets; i++)
        g_ptr_array_add(known, (char *)model->sets[i].name);
    for (size_t i = 0; i < model->n_quantities; i++)
        g_ptr_array_add(known, (char *)model->quantities[i].id);
    g_ptr_array_add(known, NULL);
    g_autofree char *hint = td_suggestion(name, (const char *const *)known->pdata);
    return td_fail(error, TD_ERROR_USAGE, "--metrics: %s has no set or metric called %s%s",
                   model->name, name, *hint ? hint : "; tdreport explain lists them");
}

static GArray *wanted_quantities(const TdModel *model, const TdPlanOptions *options) {
    GArray *wanted = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (int level = 1; level <= MIN(options->level, model->depth); level++)
        for (size_t i = 0; i < model->n_nodes; i++)
            if (model->quantities[i].level == level)
                g_array_append_val(wanted, i);
    for (char *const *name = options->metrics; name && *name; name++)
        td_append_named(model, *name, wanted);
    for (size_t i = 0; i < model->n_sets; i++)
        if (model->sets[i].level && model->sets[i].level <= options->level)
            td_append_named(model, model->sets[i].name, wanted);
    return wanted;
}

/* Gives the number of quantities that the method cannot reach. */
static size_t pack(TdPlan *plan, const TdHost *host, const TdPlanOptions *options,
                   TdPlanMethod method) {
    size_t n_missing = 0;
    plan->method = method;
    for (size_t i = 0; i < plan->cores->len; i++) {
        TdCorePlan *core = td_plan_core(plan, i);
        g_autoptr(GArray) wanted = wanted_quantities(core->model, options);
        td_pack_groups(core, wanted, host, options, method);
        n_missing += core->missing->len;
    }
    return n_missing;
}

TdPlan *td_plan_new(const TdHost *host, const TdPlanOptions *options, GError **error) {
    g_autoptr(TdPlan) plan = g_new0(TdPlan, 1);
    plan->cores = g_array_new(FALSE, FALSE, sizeof(TdCorePlan));
    g_array_set_clear_func(plan->cores, core_clear);
    if (!add_cores(plan, host, options->model, error))
        return NULL;
    for (char *const *name = options->metrics; name && *name; name++)
        if (!check_name(plan, *name, error))
            return NULL;

    G_GNUC_UNUSED g_autoptr(TdOpenGroup) held = td_hold_driver(host);
    bool chosen = options->method != TD_PLAN_BEST;
    size_t n_missing = pack(plan, host, options, chosen ? options->method : TD_PLAN_EVENTS);
    if (!chosen && n_missing && pack(plan, host, options, TD_PLAN_LEADER) >= n_missing)
        pack(plan, host, options, TD_PLAN_EVENTS);
    td_release_kernels();
    return g_steal_pointer(&plan);
}

void td_plan_free(TdPlan *plan) {
    g_array_unref(plan->cores);
    g_free(plan);
}

bool td_plan_counts(const TdHost *host, const TdPlan *plan) {
    if (host->access == TD_HOST_CLOCK_ONLY || host->access == TD_HOST_FORBIDDEN)
        return false;
    for (size_t i = 0; i < plan->cores->len; i++)
        if (td_plan_core(plan, i)->groups->len)
            return true;
    return false;
}
