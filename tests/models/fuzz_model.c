/* A model file of ours or a vendor's, which is then bound to all of its own events. */
#include "base/notice.h"
#include "metrics/engine/binding_parts.h"
#include "tests/fuzz/target.h"

enum {
    GROUP_SIZE = 3,
};

static void bind_own_events(TdModel *model) {
    size_t n_events = model->n_events;
    g_autofree TdEvent *events = g_new(TdEvent, n_events);
    g_autofree TdEventState *states = g_new(TdEventState, n_events);
    g_autofree double *counts = g_new(double, n_events);
    for (size_t i = 0; i < n_events; i++) {
        const TdModelEvent *event = &model->events[i];
        events[i] = (TdEvent){.name = (char *)event->name,
                              .pmu = (char *)event->pmu,
                              .kind = event->kind,
                              .config = event->config,
                              .config1 = event->config1,
                              .group = (uint32_t)(i - i % GROUP_SIZE)};
        states[i] = TD_RAN;
        counts[i] = (double)i;
    }
    g_autoptr(GPtrArray) notices = td_notices_new();
    TdModelChoice choice = {0};
    g_autofree uint32_t *owners = g_new0(uint32_t, n_events);
    TdRecorded recorded = {&(TdMachine){0}, events, states, n_events, &choice, owners};
    TdBinding *binding = td_binding_new(&recorded, 0, model);
    td_binding_notify(binding, recorded.machine, false, notices);
    g_autofree double *values = g_new(double, binding->info.n_quantities);
    g_autofree bool *flagged = g_new(bool, binding->info.n_quantities);
    td_binding_evaluate(binding, counts, values);
    td_binding_flag(binding, values, flagged);
    td_binding_free(binding);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autoptr(GError) error = NULL;
    TdModel *model = td_model_parse("fuzzed", text ? text : "", NULL, &error);
    g_assert_true((model == NULL) != (error == NULL));
    if (model)
        bind_own_events(model);
    return 0;
}
