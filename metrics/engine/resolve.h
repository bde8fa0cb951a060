/* Picks the form of each definition that suits a machine and the events at hand, and turns the
 * forms into one program whose inputs are the model's events. */
#pragma once

#include "metrics/engine/source.h"

typedef struct {
    const TdModel *model;
    const double *constants; /* for each definition */
    const bool *available;   /* for each of the model's events */
    TdProgram *program;
    uint32_t *results; /* for each definition */
    bool *resolved;
} TdNameResolver;

/* Borrows its arguments. */
TdNameResolver *td_name_resolver_new(const TdModel *model, const double *constants,
                                     const bool *available);
void td_name_resolver_free(TdNameResolver *resolver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdNameResolver, td_name_resolver_free)

/* The step that gives a quantity, as a fraction and not a percentage; TD_NONE if no form does. */
uint32_t td_resolve(TdNameResolver *resolver, size_t quantity);

/* The form that a TD_OP_FORM step stands for. */
const TdForm *td_step_form(const TdModel *model, const TdStep *step);

/* Appends a threshold to `program`, whose inputs are quantities' values; `inputs` gives the step
 * for each of the model's quantities, or TD_NONE. Conditions on absent ones are left out. */
uint32_t td_resolve_threshold(const TdModel *model, size_t quantity, const uint32_t *inputs,
                              TdProgram *program);
