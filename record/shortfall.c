#include "record/shortfall.h"

#include "base/notice.h"

static bool is_missing(const TdCorePlan *core, size_t quantity) {
    return core->groups->len == 0 ||
           g_ptr_array_find(core->missing, core->model->quantities[quantity].id, NULL);
}

/* The deepest level, down to `level`, of which the groups give some; 0 without all of level 1. */
static int level_reached(const TdCorePlan *core, int level) {
    int reached = 0;
    for (size_t i = 0; i < core->model->n_nodes; i++) {
        const TdQuantity *node = &core->model->quantities[i];
        if (!is_missing(core, i) && node->level <= level)
            reached = MAX(reached, node->level);
        else if (td_is_category(node))
            return 0;
    }
    return reached;
}

static void failed_clear(void *data) {
    g_free(((TdFailedEvent *)data)->name);
}

GArray *td_faults_new(void) {
    GArray *failed = g_array_new(FALSE, FALSE, sizeof(TdFailedEvent));
    g_array_set_clear_func(failed, failed_clear);
    return failed;
}

void td_append_faults(const TdCorePlan *core, GArray *failed) {
    for (size_t i = 0; i < core->model->n_events; i++)
        if (core->faults[i] != TD_TRIAL_PASSED)
            g_array_append_vals(
                failed, &(TdFailedEvent){g_strdup(core->model->events[i].name), core->faults[i]},
                1);
}

char *td_list_faults(const GArray *failed) {
    static const char *const words[TD_N_TRIALS] = {
        [TD_TRIAL_REFUSED] = "could not be opened",
        [TD_TRIAL_UNSCHEDULED] = "never got a counter",
        [TD_TRIAL_SILENT] = "counted nothing",
        [TD_TRIAL_UNSAMPLED] = "gave no samples",
    };
    g_autoptr(GString) list = g_string_new(NULL);
    for (TdTrial fault = TD_TRIAL_PASSED + 1; fault < TD_N_TRIALS; fault++) {
        size_t before = list->len;
        for (size_t i = 0; i < failed->len; i++) {
            const TdFailedEvent *event = &g_array_index(failed, TdFailedEvent, i);
            const char *separator = list->len > before ? ", " : before ? "; " : "";
            if (event->fault == fault)
                g_string_append_printf(list, "%s%s", separator, event->name);
        }
        if (list->len > before)
            g_string_append_printf(list, " %s", words[fault]);
    }
    return list->len ? g_strdup(list->str) : NULL;
}

static char *why_missing(const TdCorePlan *core) {
    g_autoptr(GArray) failed = td_faults_new();
    td_append_faults(core, failed);
    g_autofree char *faults = td_list_faults(failed);
    return faults ? g_strconcat("in a trial, ", faults, NULL)
                  : g_strdup("the events cannot be sampled here, or not by this method");
}

static void notice_core(const TdCorePlan *core, GPtrArray *notices) {
    if (core->model->coarse)
        td_notices_add(notices, "unknown-cpu",
                       "There is no model for this CPU, so only perf's generic events are "
                       "recorded. For more, --model takes a model file.");
    if (core->missing->len == 0 && core->groups->len)
        return;
    g_autofree char *lacked = core->groups->len == 0 ? g_strdup("everything")
                              : level_reached(core, 1) == 0
                                  ? g_strdup("a top-down breakdown")
                                  : td_brief_list(core->missing, core->missing->len);
    g_autofree char *cause = why_missing(core);
    td_notices_add(notices, "not-recordable", "The report for %s will lack %s: %s.",
                   core->model->name, lacked, cause);
}

void td_notice_shortfall(const TdPlan *plan, GPtrArray *notices) {
    for (size_t i = 0; i < plan->cores->len; i++)
        notice_core(td_plan_core(plan, i), notices);
}

static char *unmet_level(const TdPlan *plan, int level) {
    const TdCorePlan *best = td_plan_core(plan, 0);
    for (size_t i = 1; i < plan->cores->len; i++)
        if (level_reached(td_plan_core(plan, i), level) > level_reached(best, level))
            best = td_plan_core(plan, i);
    int reached = level_reached(best, level);
    if (reached == level)
        return NULL;
    if (reached == best->model->depth)
        return g_strdup_printf("--level %d cannot be met: the model %s ends at level %d", level,
                               best->model->name, reached);
    g_autofree char *cause = why_missing(best);
    return reached ? g_strdup_printf("--level %d cannot be met, only level %d: %s", level, reached,
                                     cause)
                   : g_strdup_printf("--level %d cannot be met, nor any other: %s", level, cause);
}

static char *unmet_metric(const TdPlan *plan, const char *name) {
    const TdCorePlan *owner = td_plan_core(plan, 0);
    for (size_t i = plan->cores->len; i-- > 0;) {
        const TdCorePlan *core = td_plan_core(plan, i);
        g_autoptr(GArray) named = g_array_new(FALSE, FALSE, sizeof(size_t));
        if (td_append_named(core->model, name, named))
            owner = core;
        for (size_t j = 0; j < named->len; j++)
            if (!is_missing(core, g_array_index(named, size_t, j)))
                return NULL;
    }
    g_autofree char *cause = why_missing(owner);
    return g_strdup_printf("--metrics %s cannot be met: %s", name, cause);
}

char *td_unmet_request(const TdPlan *plan, int level, char *const *metrics) {
    char *unmet = level ? unmet_level(plan, level) : NULL;
    for (; !unmet && metrics && *metrics; metrics++)
        unmet = unmet_metric(plan, *metrics);
    return unmet;
}

char *td_why_no_counters(const TdHost *host, const TdPlan *plan) {
    if (host->access == TD_HOST_FORBIDDEN)
        return g_strdup("this user may not try the counters");
    if (host->access == TD_HOST_CLOCK_ONLY)
        return g_strdup("this machine has no hardware counters");
    return why_missing(td_plan_core(plan, 0));
}
