#include "cli/models/ingredients.h"

#include "metrics/engine/built_in.h"
#include "metrics/engine/encoding.h"
#include "metrics/engine/validation.h"

#include <math.h>

static void reach(const TdModel *model, const TdDefinition *definition, bool deep, bool *reached) {
    for (guint i = 0; i < definition->forms->len; i++) {
        const TdProgram *formula = td_definition_form(definition, i)->formula;
        for (uint32_t at = 0; at < formula->len; at++) {
            const TdStep *step = td_program_step(formula, at);
            const TdDefinition *used =
                step->op == TD_OP_NAME ? td_model_find(model, step->name) : NULL;
            if (!used || reached[used->index])
                continue;
            reached[used->index] = true;
            if (deep || used->kind < TD_DEFINES_NODE)
                reach(model, used, deep, reached);
        }
    }
}

GPtrArray *td_ingredients(const TdModel *model, size_t first, size_t n, TdDefines kind, bool deep) {
    guint n_definitions = model->source->definitions->len;
    g_autofree bool *reached = g_new0(bool, n_definitions);
    for (size_t i = first; i < first + n; i++)
        reach(model, model->source->quantities[i], deep, reached);
    GPtrArray *found = g_ptr_array_new();
    for (guint i = 0; i < n_definitions; i++) {
        TdDefinition *definition = td_model_definition(model, i);
        if (reached[i] && definition->kind == kind && definition->possible)
            g_ptr_array_add(found, definition);
    }
    return found;
}

char *td_unit_and_marks(const TdQuantity *quantity) {
    static const char *const units[] = {
        [TD_UNIT_SLOTS] = "percent of slots",
        [TD_UNIT_CYCLES] = "percent of cycles",
        [TD_UNIT_UOPS] = "percent of retired uops",
        [TD_UNIT_PERCENT] = "percent",
        [TD_UNIT_RATIO] = "ratio",
        [TD_UNIT_COUNT] = "count",
    };
    return g_strconcat(quantity->measured_in ? quantity->measured_in : units[quantity->unit],
                       quantity->estimate ? ", estimated" : "",
                       quantity->level > 0 && !quantity->stacks ? ", not stacked" : "",
                       quantity->whole_run_only ? ", for the whole run" : "", NULL);
}

char *td_event_code(const TdModel *model, const TdModelEvent *event) {
    if (event->kind == TD_EVENT_NAME_ONLY)
        return g_strdup("by name, in the output of perf stat");
    if (event->kind != TD_EVENT_CORE && event->kind != TD_EVENT_OTHER_PMU)
        return g_strdup("one of perf's portable events");
    g_autofree char *terms =
        td_encoding_terms(model->layout, (TdEncoding){event->kind, event->config, event->config1});
    if (event->pmu)
        return g_strdup_printf("%s/%s/", event->pmu, terms);
    return g_strdup_printf("r%" G_GINT64_MODIFIER "x (%s)", event->config, terms);
}

char *td_set_members(const TdModel *model, const TdMetricSet *set) {
    GString *ids = g_string_new(NULL);
    for (size_t i = 0; i < set->n_quantities; i++)
        g_string_append_printf(ids, "%s%s", i ? ", " : "",
                               model->quantities[set->quantities[i]].id);
    return g_string_free(ids, FALSE);
}

char *td_model_validation(const TdModel *model) {
    g_autofree char *proposal = model->checked == TD_CHECKED_PROPOSAL
                                    ? NULL
                                    : td_proposal_words(model, model->quantities, model->n_nodes);
    return g_strjoin("; ", td_validation_words(model), proposal, NULL);
}

char *td_constant_words(const TdDefinition *constant) {
    const char *meaning = constant->quantity.meaning;
    const char *source = constant->quantity.source;
    if (isnan(constant->value))
        return g_strdup(*meaning ? meaning : "Has no value until --set gives it one.");
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(number, sizeof number, "%g", constant->value);
    return g_strchomp(g_strdup_printf("%s. %s%s%s", number, meaning, source ? " Source: " : "",
                                      source ? source : ""));
}

GPtrArray *td_load_built_in_models(GError **error) {
    g_autofree const char **names = td_built_in_names();
    g_autoptr(GPtrArray) models = g_ptr_array_new_with_free_func((GDestroyNotify)td_model_free);
    for (const char **name = names; *name; name++) {
        TdModel *model = td_model_load(*name, error);
        if (!model)
            return NULL;
        /* Reports call both generic models by one name, but here each goes by its own. */
        model->name = *name;
        g_ptr_array_add(models, model);
    }
    return g_steal_pointer(&models);
}
