/* Finds the quantities that a core's events support, and the steps that compute them. */
#include "metrics/engine/binding_parts.h"
#include "metrics/engine/views.h"

#include <string.h>

enum {
    LONGEST_DESCRIPTION = 4000, /* bytes of a formula, after which no more terms are spelled out */
};

/* Events with different privilege levels count different work, so each scope stands by itself. */
typedef struct {
    bool *available;
    TdNameResolver *resolver;
    TdViews *views;
    size_t n_nodes;
} Scope;

static Scope make_scope(TdGrouping *grouping, unsigned number, const double *constants) {
    Scope scope = {.available = td_grouping_available(grouping, number)};
    if (!memchr(scope.available, true, grouping->model->n_events))
        return scope;
    scope.resolver = td_name_resolver_new(grouping->model, constants, scope.available);
    scope.views = td_views_new(grouping, number, scope.resolver);
    for (size_t i = 0; i < grouping->model->n_nodes; i++)
        scope.n_nodes += td_resolve(scope.resolver, i) != TD_NONE;
    return scope;
}

static void scope_deinit(Scope *scope) {
    td_views_free(scope->views);
    td_name_resolver_free(scope->resolver);
    g_free(scope->available);
}

/* Notes the caveats of the forms in use, and gives the formula with its terms spelled out. A node
 * or metric that it names has a formula of its own, so the terms of that one are not. */
static const char *describe_forms(TdBinding *binding, TdNameResolver *resolver, size_t quantity) {
    g_autoptr(GArray) trace = td_program_trace(resolver->program, td_resolve(resolver, quantity));
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree bool *named = g_new0(bool, resolver->program->len);
    const char *joint = ", where";
    for (guint i = trace->len; i-- > 0;) {
        uint32_t at = g_array_index(trace, uint32_t, i);
        const TdStep *step = td_program_step(resolver->program, at);
        const TdDefinition *defined =
            step->op == TD_OP_FORM ? td_model_definition(binding->model, step->index) : NULL;
        bool shown =
            i == trace->len - 1 || (named[at] && (!defined || defined->kind < TD_DEFINES_NODE));
        for (size_t j = 0; shown && j < G_N_ELEMENTS(step->operands); j++)
            if (step->operands[j] != TD_NONE)
                named[step->operands[j]] = true;
        if (!defined)
            continue;
        const TdForm *form = td_step_form(binding->model, step);
        if (form->caveat && !g_ptr_array_find(binding->caveats, form->caveat, NULL))
            g_ptr_array_add(binding->caveats, (void *)form->caveat);
        if (text->len == 0) {
            g_string_append(text, form->text);
        } else if (shown && text->len < LONGEST_DESCRIPTION) {
            g_string_append_printf(text, "%s %s = %.*s", joint, defined->name, LONGEST_DESCRIPTION,
                                   form->text);
            joint = ";";
        }
    }
    return td_model_keep(binding->model, text->str);
}

/* Counts are not negative, so a formula can be only if it subtracts, and not under max(0, ...). */
static bool may_be_negative(const TdProgram *program, uint32_t result) {
    g_autofree bool *negative = g_new(bool, result + 1);
    for (uint32_t at = 0; at <= result; at++) {
        const TdStep *step = td_program_step(program, at);
        unsigned operands = 0;
        for (size_t i = 0; i < G_N_ELEMENTS(step->operands); i++)
            operands += step->operands[i] != TD_NONE && negative[step->operands[i]];
        negative[at] = step->op == TD_OP_SUBTRACT || step->number < 0 ||
                       operands >= (step->op == TD_OP_MAX ? 2 : 1);
    }
    return negative[result];
}

static bool add_quantity(TdBinding *binding, const Scope *scope, size_t index, bool *untied) {
    uint32_t value = scope->views ? td_views_compile(scope->views, index, untied) : TD_NONE;
    if (value == TD_NONE)
        return false;
    TdQuantity quantity = binding->model->quantities[index];
    if (quantity.unit <= TD_UNIT_PERCENT)
        value = td_program_apply(binding->formulas, TD_OP_MULTIPLY, value,
                                 td_program_number(binding->formulas, 100));
    quantity.formula = describe_forms(binding, scope->resolver, index);
    quantity.is_difference =
        quantity.level == 0 && quantity.unit != TD_UNIT_COUNT && !quantity.is_share &&
        may_be_negative(scope->resolver->program, td_resolve(scope->resolver, index));
    if (quantity.parent >= 0)
        quantity.parent = (int)binding->kept[quantity.parent];
    binding->kept[index] = binding->quantities->len;
    binding->values[binding->quantities->len] = value;
    g_array_append_val(binding->quantities, quantity);
    binding->info.n_nodes += quantity.level > 0;
    return true;
}

/* The nodes all come from one scope, since they are parts of one whole. */
static void add_quantities(TdBinding *binding, TdGrouping *grouping) {
    static const unsigned preference[TD_N_SCOPES] = {0, TD_SCOPE_NO_KERNEL, TD_SCOPE_NO_USER,
                                                     TD_SCOPE_NO_KERNEL | TD_SCOPE_NO_USER};
    const TdModel *model = binding->model;
    Scope scopes[TD_N_SCOPES];
    size_t best = 0;
    for (size_t i = 0; i < TD_N_SCOPES; i++) {
        scopes[i] = make_scope(grouping, preference[i], binding->constants);
        if (scopes[i].n_nodes > scopes[best].n_nodes || !scopes[best].views)
            best = i;
    }
    bool untied = false;
    for (size_t index = 0; index < model->n_quantities; index++) {
        binding->kept[index] = TD_NONE;
        bool added = add_quantity(binding, &scopes[best], index, &untied);
        for (size_t i = 0; !added && index >= model->n_nodes && i < TD_N_SCOPES; i++)
            added = add_quantity(binding, &scopes[i], index, &untied);
    }
    binding->recorded = g_memdup2(scopes[best].available, model->n_events);
    binding->info.oversubscribed = td_grouping_take_turns(grouping);
    binding->info.never_overlap = grouping->counting || td_grouping_never_overlap(grouping);
    binding->info.multiplexed = untied && binding->info.oversubscribed && !grouping->counting;
    for (size_t i = 0; i < TD_N_SCOPES; i++)
        scope_deinit(&scopes[i]);
}

static void add_thresholds(TdBinding *binding) {
    const TdModel *model = binding->model;
    g_autofree uint32_t *inputs = g_new(uint32_t, model->n_quantities);
    for (size_t i = 0; i < model->n_quantities; i++)
        inputs[i] = binding->kept[i] == TD_NONE
                        ? TD_NONE
                        : td_program_input(binding->thresholds, binding->kept[i]);
    for (size_t i = 0; i < model->n_quantities; i++)
        if (binding->kept[i] != TD_NONE)
            binding->flags[binding->kept[i]] =
                td_resolve_threshold(model, i, inputs, binding->thresholds);
}

/* A set with half of its metrics present, and more than one, was recorded on purpose. Later sets
 * are the more particular, and take a metric from earlier ones. */
static void name_recorded_set(TdBinding *binding, const TdMetricSet *set) {
    g_autoptr(GPtrArray) present = g_ptr_array_new();
    for (size_t i = 0; i < set->n_quantities; i++) {
        uint32_t index = binding->kept[set->quantities[i]];
        if (index != TD_NONE && index >= binding->info.n_nodes)
            g_ptr_array_add(present, &g_array_index(binding->quantities, TdQuantity, index));
    }
    if (present->len < MAX(2, (set->n_quantities + 1) / 2))
        return;
    for (guint i = 0; i < present->len; i++)
        ((TdQuantity *)present->pdata[i])->set_title = set->title;
}

void td_binding_compile(TdBinding *binding, TdGrouping *grouping) {
    size_t most = binding->model->n_quantities;
    binding->quantities = g_array_new(FALSE, FALSE, sizeof(TdQuantity));
    binding->kept = g_new(uint32_t, most);
    binding->values = g_new(uint32_t, most);
    binding->flags = g_new(uint32_t, most);
    binding->caveats = g_ptr_array_new();
    binding->thresholds = td_program_new();
    add_quantities(binding, grouping);
    for (size_t i = 0; i < binding->model->n_sets; i++)
        name_recorded_set(binding, &binding->model->sets[i]);
    add_thresholds(binding);
    binding->results = g_new(double, MAX(binding->formulas->len, binding->thresholds->len));
    binding->info.quantities = (const void *)binding->quantities->data;
    binding->info.n_quantities = binding->quantities->len;
}
