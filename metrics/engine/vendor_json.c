#include "metrics/engine/vendor_json.h"

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "metrics/engine/formula.h"

#include <string.h>

json_t *td_json_parse(const char *path, const char *text, GError **error) {
    json_error_t mistake;
    json_t *root = json_loads(text + td_byte_order_mark(text), 0, &mistake);
    if (!root)
        g_set_error(error, TD_ERROR, TD_ERROR_MALFORMED, "%s:%d:%d: %s", path, mistake.line,
                    mistake.column, mistake.text);
    return root;
}

json_t *td_json_load(const char *path, GError **error) {
    g_autofree char *text = td_read_regular(path, TD_MAX_MODEL_BYTES, NULL, error);
    return text ? td_json_parse(path, text, error) : NULL;
}

const char *td_json_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

uint64_t td_json_code(const json_t *object, const char *key) {
    return g_ascii_strtoull(td_json_text(object, key), NULL, 0);
}

TdSourcePosition td_vendor_place(TdModel *model, const char *path, const char *name) {
    g_autofree char *where = g_strdup_printf("%s: %.100s", path, name);
    return (TdSourcePosition){.file = td_model_keep(model, where)};
}

/* The ids of levels 1 and 2 mean the same on every vendor. */
static char *our_id(TdDefines kind, const char *name) {
    static const char *const renamed[][2] = {
        {"ifetch_latency", "fetch_latency"},           {"ifetch_bandwidth", "fetch_bandwidth"},
        {"frontend_stalled_cycles", "frontend_bound"}, {"backend_stalled_cycles", "backend_bound"},
        {"backend_mem_bound", "memory_bound"},         {"backend_core_bound", "core_bound"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(renamed); i++)
        if (kind == TD_DEFINES_NODE && g_ascii_strcasecmp(name, renamed[i][0]) == 0)
            return g_strdup(renamed[i][1]);
    return g_strcanon(g_ascii_strdown(name, -1), G_CSET_a_2_z G_CSET_DIGITS, '_');
}

static const char *first_sentence(TdModel *model, const char *text) {
    const char *end = text;
    while ((end = strstr(end, ". ")) && !g_ascii_isupper(end[1 + strspn(end + 1, " ")]))
        end++;
    g_autofree char *sentence = end ? g_strndup(text, (size_t)(end - text) + 1) : g_strdup(text);
    return td_model_keep(model, sentence);
}

TdDefinition *td_vendor_define(TdModel *model, TdDefines kind, const char *name, const char *title,
                               const char *description, TdSourcePosition place, GError **error) {
    if (!*name) {
        td_position_fail(place, error, "a metric has no name");
        return NULL;
    }
    /* Formulas cannot spell 4k_aliasing, and page_faults is an event of ours already. */
    g_autofree char *id = our_id(kind, name);
    const TdDefinition *holder = td_model_find(model, id);
    bool usable = td_formula_name_length(id) > 0 && (!holder || holder->kind == kind);
    g_autofree char *spelled = g_strconcat(usable ? "" : "_", id, NULL);
    TdDefinition *definition = td_model_define(model, kind, spelled, place, error);
    if (!definition)
        return NULL;
    definition->place = place;
    definition->quantity.id = td_model_keep(model, id);
    g_array_set_size(definition->forms, 0);
    if (!*definition->quantity.meaning) {
        definition->quantity.title = td_model_keep(model, *title ? title : name);
        definition->quantity.meaning = first_sentence(model, description);
    }
    return definition;
}
