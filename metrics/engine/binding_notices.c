/* What a report must say about its model and the events that it lacks. */
#include "base/notice.h"
#include "metrics/engine/binding_parts.h"
#include "metrics/engine/constants.h"
#include "metrics/engine/resolve.h"

#include <math.h>
#include <string.h>

/* `tdreport record` gives time alone where there are no counters. */
#define HOW_TO_RECORD "Use tdreport record, if tdreport check passes."

enum {
    MOST_EVENTS_NAMED = 2 /* a recording that lacks more was not meant to be a top-down one */
};

static void say_unknown(const TdBinding *binding, const TdMachine *machine, GPtrArray *notices) {
    const char *cpuid = binding->model->source->cpuid;
    const char *effect = binding->info.n_nodes ? ", so the breakdown is a coarse one" : "";
    if (!cpuid && machine->cpuid && binding->info.is_one_of_several) {
        td_notices_add(notices, "unknown-cpu",
                       "The input does not identify this kind of core%s. Pass --model.", effect);
    } else if (cpuid || machine->cpuid) {
        g_autofree char *name = td_brief_name(cpuid ? cpuid : machine->cpuid);
        td_notices_add(notices, "unknown-cpu", "CPU %s has no model%s. See --model.", name, effect);
    } else {
        td_notices_add(notices, "unknown-cpu",
                       "The input has no CPUID to choose a model by%s. Pass --model.", effect);
    }
}

/* The names of the events that the absent nodes of level 1 lack. */
static GPtrArray *missing_events(const TdBinding *binding, const TdMachine *machine) {
    const TdModel *model = binding->model;
    TdMachine as_set = *machine;
    as_set.smt = binding->constants[td_base_constant(model, "smt")] != 0 ? TD_SMT_ON : TD_SMT_OFF;
    g_autofree bool *needed = g_new0(bool, model->n_events);
    for (size_t i = 0; i < model->n_nodes; i++) {
        bool is_zero =
            as_set.smt == TD_SMT_OFF && strcmp(model->quantities[i].id, "smt_contention") == 0;
        if (model->quantities[i].level == 1 && binding->kept[i] == TD_NONE && !is_zero)
            td_model_needs(model, i, &as_set, NULL, needed);
    }
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < model->n_events; i++)
        if (needed[i] && !binding->recorded[i])
            g_ptr_array_add(names, (char *)model->events[i].name);
    return names;
}

static void say_missing(const TdBinding *binding, const GPtrArray *missing, GPtrArray *notices) {
    g_autofree char *list = td_brief_list(missing, missing->len);
    if (binding->info.n_nodes > 0 && missing->len)
        td_notices_add(notices, "partial-topdown",
                       "Level 1 does not add up without %s. " HOW_TO_RECORD, list);
    if (binding->info.n_nodes > 0)
        return;
    if (missing->len == 0)
        td_notices_add(notices, "no-topdown-events",
                       "No top-down events were counted together. " HOW_TO_RECORD);
    else if (missing->len > MOST_EVENTS_NAMED || binding->model->coarse)
        td_notices_add(notices, "no-topdown-events",
                       "The top-down events were not recorded. " HOW_TO_RECORD);
    else
        td_notices_add(notices, "no-topdown-events",
                       "A top-down breakdown needs %s. " HOW_TO_RECORD, list);
}

/* Sets `wanted_by`, by definition, for each constant without a value that `quantity` would read. */
static void find_unset(const TdBinding *binding, TdNameResolver *as_if_set, size_t quantity,
                       const char **wanted_by) {
    const TdModel *model = binding->model;
    g_autoptr(GArray) trace = td_program_trace(as_if_set->program, td_resolve(as_if_set, quantity));
    for (guint i = 0; i < trace->len; i++) {
        const TdStep *step = td_program_step(as_if_set->program, g_array_index(trace, uint32_t, i));
        const TdProgram *formula =
            step->op == TD_OP_FORM ? td_step_form(model, step)->formula : NULL;
        for (uint32_t at = 0; formula && at < formula->len; at++) {
            const TdStep *part = td_program_step(formula, at);
            const TdDefinition *used =
                part->op == TD_OP_NAME ? td_model_find(model, part->name) : NULL;
            if (used && used->kind == TD_DEFINES_CONSTANT && isnan(binding->constants[used->index]))
                wanted_by[used->index] = model->quantities[quantity].title;
        }
    }
}

static void ask_for_constants(const TdBinding *binding, GPtrArray *notices) {
    const TdModel *model = binding->model;
    g_autofree double *assumed = td_constants_as_if_set(model, binding->constants);
    g_autoptr(TdNameResolver) as_if_set = td_name_resolver_new(model, assumed, binding->recorded);
    g_autofree const char **wanted_by = g_new0(const char *, model->source->definitions->len);
    for (size_t i = 0; i < model->n_quantities; i++)
        if (binding->kept[i] == TD_NONE && td_resolve(as_if_set, i) != TD_NONE)
            find_unset(binding, as_if_set, i, wanted_by);

    g_autoptr(GPtrArray) options = g_ptr_array_new_with_free_func(g_free);
    const char *first = NULL;
    for (guint i = 0; i < model->source->definitions->len; i++) {
        if (!wanted_by[i])
            continue;
        first = first ? first : wanted_by[i];
        g_ptr_array_add(options,
                        g_strdup_printf("--set %s=N", td_model_definition(model, i)->name));
    }
    g_autofree char *list = td_brief_list(options, options->len);
    if (first)
        td_notices_add(notices, "needs-constant", "Figures such as %s need %s.", first, list);
}

/* What holds for several kinds of core is said once, after all of their names. */
static void add_for_core(GPtrArray *notices, const TdNotice *fresh, const char *pmu) {
    g_autofree char *ending = g_strconcat(": ", fresh->text, NULL);
    for (guint i = 0; i < notices->len; i++) {
        TdNotice *old = notices->pdata[i];
        if (g_str_has_suffix(old->text, ending)) {
            g_autofree char *text = old->text;
            old->text = g_strdup_printf("%.*s, %s%s", (int)(strlen(text) - strlen(ending)), text,
                                        pmu, ending);
            return;
        }
    }
    td_notices_add(notices, fresh->code, "%s%s", pmu, ending);
}

void td_binding_notify(TdBinding *binding, const TdMachine *machine, bool chosen,
                       GPtrArray *notices) {
    g_autoptr(GPtrArray) own = td_notices_new();
    if (binding->model->coarse && !chosen)
        say_unknown(binding, machine, own);
    g_autoptr(GPtrArray) missing = missing_events(binding, machine);
    /* Advice to record events is no use where they were recorded, and are dead. */
    if (missing->len && binding->n_events && memchr(binding->dead, true, binding->n_events))
        binding->info.incomplete = binding->info.n_nodes > 0;
    else
        say_missing(binding, missing, own);
    for (guint i = 0; i < binding->caveats->len; i++) {
        const TdCaveat *caveat = g_ptr_array_index(binding->caveats, i);
        td_notices_add(own, g_intern_string(caveat->code), "%s", caveat->text);
    }
    ask_for_constants(binding, own);
    if (binding->info.multiplexed)
        td_notices_add(own, "multiplexed",
                       "Events took turns without their own cycles, so ratios can be far off and "
                       "get no verdict. tdreport record makes groups that fit.");

    if (!binding->info.is_one_of_several)
        g_ptr_array_extend_and_steal(notices, g_steal_pointer(&own));
    for (guint i = 0; own && i < own->len; i++)
        add_for_core(notices, own->pdata[i], binding->info.pmu);
}
