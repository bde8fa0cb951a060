/* Binds the events that each line of JSON on standard input describes, evaluates its counts, and
 * answers with a line of JSON. Unlike a report, the values are neither clamped nor rounded.
 * tests/models/binder.py is the other end. */
#include "base/notice.h"
#include "metrics/engine/binding.h"
#include "metrics/engine/model.h"
#include "metrics/engine/validation.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>

static char *text(const json_t *object, const char *key) {
    return (char *)json_string_value(json_object_get(object, key));
}

static uint64_t number(const json_t *object, const char *key) {
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

static bool truth(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

static TdEvent read_event(const json_t *event) {
    return (TdEvent){.name = text(event, "name"),
                     .pmu = text(event, "pmu"),
                     .kind = (TdEventKind)number(event, "kind"),
                     .method = (TdMethod)number(event, "method"),
                     .config = number(event, "config"),
                     .config1 = number(event, "config1"),
                     .period = number(event, "period"),
                     .group = (uint32_t)number(event, "group"),
                     .run = (uint32_t)number(event, "run"),
                     .exclude_user = truth(event, "exclude_user"),
                     .exclude_kernel = truth(event, "exclude_kernel")};
}

static json_t *indices(const bool *marks, size_t n_marks) {
    json_t *marked = json_array();
    for (size_t i = 0; i < n_marks; i++)
        if (marks[i])
            json_array_append_new(marked, json_integer((json_int_t)i));
    return marked;
}

static json_t *describe_core(TdBinding *binding, const double *counts, size_t n_events) {
    const TdBindingInfo *info = td_binding_info(binding);
    g_autofree double *values = g_new(double, info->n_quantities);
    g_autofree bool *flagged = g_new(bool, info->n_quantities);
    td_binding_evaluate(binding, counts, values);
    td_binding_flag(binding, values, flagged);
    json_t *quantities = json_object();
    for (size_t i = 0; i < info->n_quantities; i++) {
        const TdQuantity *quantity = &info->quantities[i];
        json_object_set_new(quantities, quantity->id,
                            json_pack("{so sb si sb sb ss?}", "value",
                                      isnan(values[i]) ? json_null() : json_real(values[i]),
                                      "flagged", flagged[i], "level", quantity->level, "stacks",
                                      quantity->stacks, "cycles", quantity->unit == TD_UNIT_CYCLES,
                                      "parent", quantity->parent_id));
    }
    return json_pack("{ss ss? sb so so so}", "pmu", info->pmu, "model", info->model, "multiplexed",
                     info->multiplexed, "owns", indices(info->owns, n_events), "weighs",
                     indices(info->weighs, n_events), "quantities", quantities);
}

static json_t *describe_binding(const GPtrArray *bindings, const GPtrArray *notices,
                                const double *counts, size_t n_events) {
    json_t *cores = json_array();
    for (guint i = 0; i < bindings->len; i++)
        json_array_append_new(cores, describe_core(bindings->pdata[i], counts, n_events));
    json_t *texts = json_object();
    for (guint i = 0; i < notices->len; i++) {
        const TdNotice *notice = notices->pdata[i];
        json_object_set_new(texts, notice->code, json_string(notice->text));
    }
    return json_pack("{so so}", "cores", cores, "notices", texts);
}

static json_t *bind(const json_t *request, GError **error) {
    const json_t *listed = json_object_get(request, "events");
    size_t n_events = json_array_size(listed);
    g_autofree TdEvent *events = g_new(TdEvent, n_events);
    g_autofree double *counts = g_new(double, n_events);
    g_autofree TdEventState *states = g_new(TdEventState, n_events);
    for (size_t i = 0; i < n_events; i++) {
        const json_t *count = json_object_get(json_array_get(listed, i), "count");
        events[i] = read_event(json_array_get(listed, i));
        counts[i] = json_number_value(count);
        states[i] = json_is_number(count) ? TD_RAN : TD_NEVER_RAN;
    }
    TdMachine machine = {.cpuid = text(request, "cpuid"),
                         .perf_version = text(request, "perf_version"),
                         .smt = (TdSmt)number(request, "smt"),
                         .pipeline_slots = (uint32_t)number(request, "pipeline_slots"),
                         .system_wide = truth(request, "system_wide")};
    char *settings[] = {text(request, "setting"), NULL};
    TdModelChoice choice = {.model = text(request, "model"), .constants = settings};
    g_autoptr(GPtrArray) notices = td_notices_new();
    g_autoptr(GPtrArray) bindings =
        td_bind(&machine, events, states, n_events, &choice, notices, error);
    return bindings ? describe_binding(bindings, notices, counts, n_events) : NULL;
}

/* The raw events that some quantity may need, with the counters that take them; and what each
 * quantity claims. */
static json_t *list_events(const char *spec, GError **error) {
    g_autoptr(TdModel) model = td_model_load(spec, error);
    if (!model)
        return NULL;
    g_autofree bool *needed = g_new0(bool, model->n_events);
    g_autofree bool *sampling = g_new(bool, model->n_events);
    for (size_t i = 0; i < model->n_events; i++)
        sampling[i] = !model->events[i].metrics_register && !model->events[i].leads_metrics;
    for (size_t i = 0; i < model->n_quantities; i++) {
        td_model_needs(model, i, &(TdMachine){.smt = TD_SMT_ON}, NULL, needed);
        td_model_needs(model, i, &(TdMachine){.smt = TD_SMT_OFF}, sampling, needed);
    }
    json_t *events = json_array();
    for (const TdModelEvent *event = model->events; event < model->events + model->n_events;
         event++)
        if (needed[event - model->events] && event->kind == TD_EVENT_CORE)
            json_array_append_new(
                events,
                json_pack("{ss sf sb sI sI sI sI}", "name", event->name, "rate",
                          event->most_per_cycle, "paired", event->paired, "config",
                          (json_int_t)event->config, "config1", (json_int_t)event->config1,
                          "smt_on", (json_int_t)td_model_event_counters(model, event, TD_SMT_ON),
                          "smt_off",
                          (json_int_t)td_model_event_counters(model, event, TD_SMT_OFF)));
    json_t *checked = json_object();
    for (size_t i = 0; i < model->n_quantities; i++)
        json_object_set_new(checked, model->quantities[i].id,
                            json_string(td_checked_words(model->quantities[i].checked)));
    return json_pack("{so so}", "events", events, "checked", checked);
}

int main(void) {
    for (json_t *request; (request = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL));) {
        g_autoptr(GError) error = NULL;
        const char *listed = text(request, "list");
        json_t *answer = listed ? list_events(listed, &error) : bind(request, &error);
        if (!answer)
            answer = json_pack("{ss}", "error", error->message);
        json_dumpf(answer, stdout, JSON_COMPACT);
        putchar('\n');
        json_decref(answer);
        json_decref(request);
    }
    return 0;
}
