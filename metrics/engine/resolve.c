#include "metrics/engine/resolve.h"

#include "metrics/engine/constants.h"

#include <math.h>
#include <string.h>

TdNameResolver *td_name_resolver_new(const TdModel *model, const double *constants,
                                     const bool *available) {
    TdNameResolver *resolver = g_new(TdNameResolver, 1);
    *resolver = (TdNameResolver){
        .model = model,
        .constants = constants,
        .available = available,
        .program = td_program_new(),
        .results = g_new(uint32_t, model->source->definitions->len),
        .resolved = g_new0(bool, model->source->definitions->len),
    };
    return resolver;
}

void td_name_resolver_free(TdNameResolver *resolver) {
    if (!resolver)
        return;
    g_array_unref(resolver->program);
    g_free(resolver->results);
    g_free(resolver->resolved);
    g_free(resolver);
}

/* NAN unless the step is a plain number. */
static double known_value(const TdProgram *program, uint32_t at) {
    const TdStep *step = at == TD_NONE ? NULL : td_program_step(program, at);
    while (step && step->op == TD_OP_FORM)
        step = td_program_step(program, step->operands[0]);
    return step && step->op == TD_OP_NUMBER ? step->number : NAN;
}

/* Appends `written`, a step of a formula whose earlier steps became `made`. What is known already
 * is worked out now, so that a branch that is not taken needs no events. */
static uint32_t translate(TdProgram *program, const TdStep *written, const uint32_t *made) {
    TdStep step = *written;
    double known[G_N_ELEMENTS(step.operands)] = {0};
    bool complete = true;
    bool constant = step.op != TD_OP_NUMBER;
    for (size_t i = 0; i < G_N_ELEMENTS(step.operands); i++) {
        if (written->operands[i] == TD_NONE)
            continue;
        step.operands[i] = made[written->operands[i]];
        known[i] = known_value(program, step.operands[i]);
        complete &= step.operands[i] != TD_NONE;
        constant &= !isnan(known[i]);
    }
    if (step.op == TD_OP_CHOOSE && !isnan(known[0]))
        return step.operands[known[0] != 0 ? 1 : 2];
    if (!complete)
        return TD_NONE;
    if (constant)
        return td_program_number(program, td_op_value(step.op, known[0], known[1], known[2]));
    return td_program_add(program, step);
}

static uint32_t resolve_definition(TdNameResolver *resolver, const TdDefinition *definition);

static uint32_t resolve_formula(TdNameResolver *resolver, const TdProgram *formula) {
    g_autofree uint32_t *made = g_new(uint32_t, formula->len);
    uint32_t last = TD_NONE;
    for (uint32_t at = 0; at < formula->len; at++) {
        const TdStep *step = td_program_step(formula, at);
        last = step->op == TD_OP_NAME
                   ? resolve_definition(resolver, td_model_find(resolver->model, step->name))
                   : translate(resolver->program, step, made);
        made[at] = last;
    }
    return last;
}

static uint32_t resolve_afresh(TdNameResolver *resolver, const TdDefinition *definition) {
    if (definition->kind == TD_DEFINES_EVENT && resolver->available[definition->position])
        return td_program_input(resolver->program, definition->position);
    double value = resolver->constants[definition->index];
    if (definition->kind == TD_DEFINES_CONSTANT && !isnan(value))
        return td_program_number(resolver->program, value);
    for (guint i = 0; i < definition->forms->len; i++) {
        TdStep step = td_step(TD_OP_FORM);
        step.index = definition->index;
        step.number = i;
        step.operands[0] = resolve_formula(resolver, td_definition_form(definition, i)->formula);
        if (step.operands[0] != TD_NONE)
            return td_program_add(resolver->program, step);
    }
    return TD_NONE;
}

static uint32_t resolve_definition(TdNameResolver *resolver, const TdDefinition *definition) {
    if (!resolver->resolved[definition->index]) {
        resolver->results[definition->index] = resolve_afresh(resolver, definition);
        resolver->resolved[definition->index] = true;
    }
    return resolver->results[definition->index];
}

uint32_t td_resolve(TdNameResolver *resolver, size_t quantity) {
    return resolve_definition(resolver, resolver->model->source->quantities[quantity]);
}

const TdForm *td_step_form(const TdModel *model, const TdStep *step) {
    return td_definition_form(td_model_definition(model, step->index), (size_t)step->number);
}

uint32_t td_resolve_threshold(const TdModel *model, size_t quantity, const uint32_t *inputs,
                              TdProgram *program) {
    const TdProgram *formula = model->source->quantities[quantity]->threshold.formula;
    if (!formula)
        return TD_NONE;
    g_autofree uint32_t *made = g_new0(uint32_t, formula->len);
    uint32_t last = TD_NONE;
    for (uint32_t at = 0; at < formula->len; at++) {
        const TdStep *step = td_program_step(formula, at);
        if (step->op == TD_OP_NAME) {
            uint32_t position = td_model_find(model, step->name)->position;
            last = position == TD_NONE ? TD_NONE : inputs[position];
        } else {
            last = translate(program, step, made);
        }
        /* An absent operand is left out. TD_NONE is the largest number, so MIN gives the other. */
        if (last == TD_NONE && (step->op == TD_OP_AND || step->op == TD_OP_OR))
            last = MIN(made[step->operands[0]], made[step->operands[1]]);
        made[at] = last;
    }
    return last;
}

TdSupport td_model_needs(const TdModel *model, size_t quantity, const TdMachine *machine,
                         const bool *usable, bool *needed) {
    g_autofree bool *available = g_new(bool, model->n_events);
    for (size_t i = 0; i < model->n_events; i++)
        available[i] = model->events[i].kind != TD_EVENT_NAME_ONLY && (!usable || usable[i]);
    g_autofree double *constants = td_model_constants(model, machine, false);
    g_autoptr(TdNameResolver) resolver = td_name_resolver_new(model, constants, available);
    g_autofree double *assumed = NULL;
    if (td_resolve(resolver, quantity) == TD_NONE) {
        assumed = td_constants_as_if_set(model, constants);
        td_name_resolver_free(resolver);
        resolver = td_name_resolver_new(model, assumed, available);
    }
    uint32_t result = td_resolve(resolver, quantity);
    if (result == TD_NONE)
        return TD_SUPPORT_NONE;
    TdSupport support = TD_SUPPORT_FULL;
    g_autoptr(GArray) trace = td_program_trace(resolver->program, result);
    for (guint i = 0; i < trace->len; i++) {
        const TdStep *step = td_program_step(resolver->program, g_array_index(trace, uint32_t, i));
        if (step->op == TD_OP_INPUT)
            needed[step->index] = true;
        if (step->op == TD_OP_FORM && td_step_form(model, step)->caveat)
            support = TD_SUPPORT_CAVEAT;
    }
    return support;
}

/* The forms that a machine's CPUID selects, with every event at hand. */
static char *forms_chosen(const TdMachine *machine) {
    g_autoptr(TdModel) model = td_model_choose(NULL, machine, NULL, NULL);
    TdMachine plain = {.perf_version = machine->perf_version};
    g_autofree double *constants = td_model_constants(model, &plain, false);
    g_autofree bool *available = g_new(bool, model->n_events);
    memset(available, true, model->n_events);
    g_autoptr(TdNameResolver) resolver = td_name_resolver_new(model, constants, available);
    for (size_t i = 0; i < model->n_quantities; i++)
        td_resolve(resolver, i);
    GString *chosen = g_string_new(model->name);
    for (guint i = 0; i < resolver->program->len; i++) {
        const TdStep *step = td_program_step(resolver->program, i);
        if (step->op == TD_OP_INPUT)
            g_string_append_printf(chosen, " %u", step->index);
        if (step->op == TD_OP_FORM)
            g_string_append_printf(chosen, " %s", td_step_form(model, step)->text);
    }
    return g_string_free(chosen, FALSE);
}

bool td_models_agree(const TdMachine *a, const TdMachine *b) {
    if (g_strcmp0(a->cpuid, b->cpuid) == 0)
        return true;
    g_autofree char *first = forms_chosen(a);
    g_autofree char *second = forms_chosen(b);
    return strcmp(first, second) == 0;
}
