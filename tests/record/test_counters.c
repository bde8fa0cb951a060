/* Every model's plan, at every level, fits its counters. The oracle tries every assignment. */
#include "metrics/engine/built_in.h"
#include "record/spelling.h"

static bool can_assign(const TdModel *model, const GPtrArray *events, size_t next, TdSmt smt,
                       uint32_t free_counters, uint32_t free_fixed) {
    if (next == events->len)
        return true;
    const TdModelEvent *event = events->pdata[next];
    if (event->metrics_register)
        return can_assign(model, events, next + 1, smt, free_counters, free_fixed);
    uint32_t fixed = event->fixed < 0 ? 0 : free_fixed & 1U << event->fixed;
    if (fixed && can_assign(model, events, next + 1, smt, free_counters, free_fixed & ~fixed))
        return true;
    uint32_t choices =
        free_counters & (model->counters ? td_model_event_counters(model, event, smt) : 0xf);
    for (uint32_t counter = 1; counter; counter <<= 1)
        if ((choices & counter) &&
            can_assign(model, events, next + 1, smt, free_counters & ~counter, free_fixed))
            return true;
    return false;
}

static void check_group(const TdModel *model, GPtrArray *group, const TdHost *host,
                        const TdPlanOptions *options) {
    TdModelEvent *cycles = &model->events[model->cycles];
    const TdModelEvent *leader = group->pdata[0];
    g_assert_true(options->method == TD_PLAN_LEADER ? group->pdata[leader->leads_metrics] == cycles
                                                    : g_ptr_array_find(group, cycles, NULL));
    for (size_t i = 0; i < group->len; i++) {
        const TdModelEvent *event = group->pdata[i];
        g_assert_true(!event->metrics_register || leader->leads_metrics);
        g_assert_true(options->method == TD_PLAN_LEADER || !leader->leads_metrics);
        g_assert_false(event->any_thread);
    }
    g_autoptr(GPtrArray) events = g_ptr_array_copy(group, NULL, NULL);
    if (host->watchdog && model->layout != TD_LAYOUT_ARM)
        g_ptr_array_add(events, cycles);
    uint32_t counters = options->counters ? (1U << options->counters) - 1 : UINT32_MAX;
    g_assert_true(can_assign(model, events, 0, host->machine.smt, counters, UINT32_MAX));
    /* The highest precision ties the leader to counter 0. */
    if (model->precise && options->method == TD_PLAN_EVENTS && group->len > 1)
        g_assert_true(can_assign(model, events, 1, host->machine.smt, counters & ~1U, UINT32_MAX));
}

static void check_plan(const TdHost *host, const TdPlanOptions *options) {
    g_autoptr(GError) error = NULL;
    g_autoptr(TdPlan) plan = td_plan_new(host, options, &error);
    g_assert_no_error(error);
    for (size_t i = 0; i < plan->cores->len; i++) {
        const TdCorePlan *core = td_plan_core(plan, i);
        g_assert_cmpuint(core->groups->len, >, 0);
        for (size_t j = 0; j < core->groups->len; j++)
            check_group(core->model, core->groups->pdata[j], host, options);
    }
}

static void test_every_plan_fits(void) {
    g_autoptr(TdHost) host = td_host_assume(&(TdMachine){0});
    g_autofree const char **names = td_built_in_names();
    g_assert_cmpuint(g_strv_length((char **)names), >, 20);
    for (const char **name = names; *name; name++) {
        for (unsigned choice = 0; choice < 3 * 16; choice++) {
            host->machine.smt = choice & 1 ? TD_SMT_ON : TD_SMT_OFF;
            host->watchdog = choice & 2;
            check_plan(host, &(TdPlanOptions){
                                 .model = *name,
                                 .method = choice & 4 ? TD_PLAN_LEADER : TD_PLAN_EVENTS,
                                 .counters = choice & 8 ? 3 : 0,
                                 .level = 1 + (int)(choice / 16),
                             });
        }
    }
}

static void test_metrics_register_is_read_only_where_the_kernel_has_it(void) {
    for (int present = 0; present < 2; present++) {
        g_autoptr(TdHost) host = td_host_assume(&(TdMachine){0});
        TdCorePmu pmu = {g_strdup("cpu"), .cpu = -1, .has_metrics_register = present};
        g_array_append_val(host->pmus, pmu);
        TdPlanOptions options = {.model = "sapphirerapids", .level = 2, .method = TD_PLAN_LEADER};
        g_autoptr(TdPlan) plan = td_plan_new(host, &options, NULL);
        const TdCorePlan *core = td_plan_core(plan, 0);
        const GPtrArray *first = core->groups->pdata[0];
        g_assert_cmpint(((const TdModelEvent *)first->pdata[0])->leads_metrics, ==, present);
        g_assert_cmpuint(core->missing->len, ==, 0);
    }
}

static void test_generic_events_of_two_core_types_have_their_sysfs_names(void) {
    g_autoptr(TdHost) host = td_host_assume(&(TdMachine){0});
    g_autoptr(TdPlan) plan = td_plan_new(host, &(TdPlanOptions){.level = 1}, NULL);
    TdCorePlan *core = td_plan_core(plan, 0);
    core->pmu = "cpu_atom";
    g_autofree char *group = td_spell_group(
        core, core->groups->pdata[0], &(TdGroupStyle){.periods = {.level_1 = 1000, .usual = 1000}});
    g_assert_true(g_str_has_prefix(group, "{cpu_atom/cpu-cycles,period="));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/plan/fits", test_every_plan_fits);
    g_test_add_func("/plan/metrics-register",
                    test_metrics_register_is_read_only_where_the_kernel_has_it);
    g_test_add_func("/plan/generic-names",
                    test_generic_events_of_two_core_types_have_their_sysfs_names);
    return g_test_run();
}
