#include "metrics/engine/origin.h"

#include "metrics/engine/binding_parts.h"
#include "metrics/engine/formula.h"
#include "metrics/engine/source.h"

#include <math.h>

TdFormulaOrigin td_binding_origin(const TdBinding *binding) {
    const TdModelSource *source = binding->model->source;
    bool from_file = binding->model->checked == TD_CHECKED_NOT;
    TdFormulaOrigin origin = {from_file, from_file ? NULL : source->family, source->citation,
                              source->citation_is_built_in, g_ptr_array_new()};
    for (guint i = 0; i < source->cited->len; i++)
        g_ptr_array_add(origin.references,
                        g_hash_table_lookup(source->references, source->cited->pdata[i]));
    return origin;
}

void td_origin_deinit(TdFormulaOrigin *origin) {
    g_ptr_array_unref(origin->references);
}

GArray *td_binding_constants(const TdBinding *binding) {
    const TdModel *model = binding->model;
    g_autofree bool *named = g_new0(bool, model->source->definitions->len);
    for (size_t i = 0; i < binding->info.n_quantities; i++)
        for (const char *at = binding->info.quantities[i].formula; *at;) {
            size_t length = td_formula_name_length(at);
            g_autofree char *name = g_strndup(at, length);
            const TdDefinition *found = td_model_find(model, name);
            if (found)
                named[found->index] = found->kind == TD_DEFINES_CONSTANT;
            at += MAX(length, 1);
        }
    GArray *constants = g_array_new(FALSE, FALSE, sizeof(TdConstant));
    for (guint i = 0; i < model->source->definitions->len; i++) {
        TdConstant constant = {td_model_definition(model, i)->name, binding->constants[i]};
        if (named[i] && !isnan(constant.value))
            g_array_append_val(constants, constant);
    }
    return constants;
}
