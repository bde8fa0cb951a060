#include "metrics/engine/binding_parts.h"

#include "metrics/engine/constants.h"
#include "metrics/engine/cores.h"
#include "metrics/engine/validation.h"

#include <math.h>
#include <string.h>

void td_binding_free(TdBinding *binding) {
    td_model_free(binding->model);
    g_free(binding->dead);
    g_free(binding->owns);
    g_free(binding->weighs);
    g_free(binding->displaces);
    g_array_unref(binding->quantities);
    g_free(binding->kept);
    g_ptr_array_unref(binding->caveats);
    g_free(binding->constants);
    g_free(binding->recorded);
    g_array_unref(binding->formulas);
    g_free(binding->values);
    g_array_unref(binding->thresholds);
    g_free(binding->flags);
    g_free(binding->results);
    g_free(binding);
}

/* cycles:u and cycles:k add up to the time, but are left out if there is plain cycles too. perf
 * stat scales every cycles event to the whole run, so of its copies only the first in each run
 * counts. */
static bool weigh_by_cycles(TdBinding *binding, const TdGrouping *grouping, const TdEvent *events) {
    bool has_whole = false;
    for (size_t i = 0; i < binding->n_events; i++)
        has_whole |= grouping->is_cycles[i] && td_event_scope(&events[i]) == 0;
    bool any = false;
    for (size_t i = 0; i < binding->n_events; i++) {
        unsigned scope = td_event_scope(&events[i]);
        bool weighs = grouping->is_cycles[i] && (scope == 0) == has_whole;
        for (size_t j = 0; weighs && grouping->counting && j < i; j++)
            weighs = !binding->weighs[j] || events[j].run != events[i].run ||
                     td_event_scope(&events[j]) != scope;
        binding->weighs[i] = weighs;
        any |= weighs;
    }
    return any;
}

static int fitness_to_lead(const TdEvent *event, bool counted) {
    if (td_is_bookkeeping(event))
        return 0;
    return 1 + counted + (counted && event->period != 0);
}

static void weigh_by_leaders(TdBinding *binding, const TdEvent *events, const bool *counted) {
    g_autofree int *best = g_new0(int, binding->n_events);
    g_autofree size_t *leaders = g_new(size_t, binding->n_events);
    for (size_t i = 0; i < binding->n_events; i++) {
        int fitness = binding->owns[i] ? fitness_to_lead(&events[i], counted[i]) : 0;
        if (fitness > best[events[i].run]) {
            best[events[i].run] = fitness;
            leaders[events[i].run] = i;
        }
    }
    binding->info.weight_name = "samples";
    for (size_t run = binding->n_events; run-- > 0;) {
        if (best[run]) {
            binding->weighs[leaders[run]] = true;
            binding->info.weight_name = td_model_keep(binding->model, events[leaders[run]].name);
        }
    }
}

static void describe_model(TdBinding *binding, bool chosen) {
    const TdModel *model = binding->model;
    if (model->coarse && !chosen && binding->info.n_nodes == 0)
        return;
    binding->info.model = model->name;
    binding->info.model_title = model->title;
    binding->info.validation = td_validation_words(model);
    g_autofree char *proposal =
        td_proposal_words(model, binding->info.quantities, binding->info.n_quantities);
    binding->info.proposal = proposal ? td_model_keep(binding->model, proposal) : NULL;
    binding->info.coarse = model->coarse;
}

static bool is_never_zero(const TdModel *model, const TdEvent *event) {
    g_autofree bool *matches = g_new(bool, model->n_events);
    td_model_match(model, event, matches);
    for (size_t i = 0; i < model->n_events; i++)
        if (matches[i] && model->events[i].never_zero)
            return true;
    return false;
}

TdBinding *td_binding_new(const TdRecorded *recording, uint32_t core, TdModel *model) {
    size_t n_events = recording->n_events;
    TdBinding *binding = g_new(TdBinding, 1);
    *binding = (TdBinding){.model = model,
                           .n_events = n_events,
                           .dead = g_new0(bool, n_events),
                           .owns = g_new(bool, n_events),
                           .weighs = g_new0(bool, n_events),
                           .displaces = g_new0(bool, n_events),
                           .formulas = td_program_new()};
    binding->info = (TdBindingInfo){.dead = binding->dead,
                                    .owns = binding->owns,
                                    .weighs = binding->weighs,
                                    .displaces = binding->displaces,
                                    .weight_name = "cycles"};
    g_autofree bool *included = g_new0(bool, n_events);
    for (size_t i = 0; i < n_events; i++) {
        binding->owns[i] = recording->owners[i] == core;
        binding->dead[i] = binding->owns[i] && recording->states[i] == TD_RAN_SILENT &&
                           is_never_zero(model, &recording->events[i]);
        included[i] = binding->owns[i] && recording->states[i] != TD_NEVER_RAN &&
                      recording->states[i] != TD_RAN_UNSOUND && !binding->dead[i];
    }
    g_autoptr(TdGrouping) grouping = td_grouping_new(
        model, recording->machine->smt, recording->events, included, n_events, binding->formulas);
    binding->constants = td_model_constants(model, recording->machine, grouping->counting);
    td_settings_apply(recording->choice->constants, model, binding->constants);
    td_binding_compile(binding, grouping);
    td_grouping_find_displacers(grouping, binding->displaces);
    if (!weigh_by_cycles(binding, grouping, recording->events))
        weigh_by_leaders(binding, recording->events, included);
    return binding;
}

GHashTable *td_shared_models_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)td_model_free);
}

static TdModel *choose_model(const TdModelChoice *choice, const TdMachine *machine, const char *pmu,
                             GError **error) {
    if (!choice->shared)
        return td_model_choose(choice->model, machine, pmu, error);
    g_autofree char *key = g_strjoin("\n", machine->cpuid ? machine->cpuid : "",
                                     machine->arch ? machine->arch : "", pmu, NULL);
    TdModel *model = g_hash_table_lookup(choice->shared, key);
    if (!model && (model = td_model_choose(choice->model, machine, pmu, error)))
        g_hash_table_insert(choice->shared, g_steal_pointer(&key), model);
    if (model)
        model->n_sharers++;
    return model;
}

GPtrArray *td_bind(const TdMachine *machine, const TdEvent *events, const TdEventState *states,
                   size_t n_events, const TdModelChoice *choice, GPtrArray *notices,
                   GError **error) {
    g_autofree uint32_t *owners = g_new(uint32_t, n_events);
    g_autoptr(GPtrArray) pmus = td_core_pmus(events, states, n_events, owners);
    g_autoptr(GPtrArray) models = g_ptr_array_new_with_free_func((GDestroyNotify)td_model_free);
    for (guint i = 0; i < pmus->len; i++) {
        /* Of several Arm cores that only numbers tell apart, the MIDR describes an unknown one. */
        TdMachine core = *machine;
        if (pmus->len > 1 && strstr(pmus->pdata[i], "_pmuv3"))
            core.cpuid = NULL;
        TdModel *model = choose_model(choice, &core, pmus->pdata[i], error);
        if (!model)
            return NULL;
        g_ptr_array_add(models, model);
    }
    if (!td_settings_check(choice->constants, (TdModel **)models->pdata, models->len, error))
        return NULL;

    TdRecorded recording = {machine, events, states, n_events, choice, owners};
    GPtrArray *bindings = g_ptr_array_new_with_free_func((GDestroyNotify)td_binding_free);
    for (guint i = 0; i < pmus->len; i++) {
        TdBinding *binding = td_binding_new(&recording, i, g_steal_pointer(&models->pdata[i]));
        binding->info.pmu = td_model_keep(binding->model, pmus->pdata[i]);
        binding->info.is_one_of_several = pmus->len > 1;
        bool chosen = choice->model && !binding->model->source->cpuid;
        describe_model(binding, chosen);
        td_binding_notify(binding, machine, chosen, notices);
        g_ptr_array_add(bindings, binding);
    }
    return bindings;
}

const TdBindingInfo *td_binding_info(const TdBinding *binding) {
    return &binding->info;
}

void td_binding_evaluate(TdBinding *binding, const double *counts, double *values) {
    td_program_run(binding->formulas, counts, binding->results);
    for (size_t i = 0; i < binding->info.n_quantities; i++) {
        double value = binding->results[binding->values[i]];
        values[i] = isfinite(value) ? value : NAN;
    }
}

void td_binding_flag(TdBinding *binding, const double *values, bool *flagged) {
    td_program_run(binding->thresholds, values, binding->results);
    for (size_t i = 0; i < binding->info.n_quantities; i++)
        flagged[i] = binding->flags[i] != TD_NONE && !isnan(values[i]) &&
                     binding->results[binding->flags[i]] > 0;
}
