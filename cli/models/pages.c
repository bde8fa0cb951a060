#include "cli/models/pages.h"

#include "base/error.h"
#include "cli/models/ingredients.h"

#include <errno.h>
#include <string.h>

#define GENERATED                                                                                  \
    "<!-- Written from metrics/models by `tdreport models --pages docs/formulas`. -->\n"

static const char introduction[] = GENERATED
    "# Formulas\n\n"
    "These pages are generated from the model files that tdreport itself evaluates. To cite a\n"
    "formula, link to its anchor, `PAGE.md#MODEL-NODE`, at the release that you used;\n"
    "`tdreport explain NODE --model MODEL` prints the anchor.\n\n"
    "- A formula gives a fraction. Reports and thresholds show it as a percentage of the whole, "
    "not\n"
    "  of the parent. A node that is not stacked overlaps its siblings or has another unit.\n"
    "- Where several forms are listed, the first whose events were recorded is used. `A if C` with "
    "no\n"
    "  `else` applies only where C holds. `share(a, b)` is a / b, and 0 where b is 0.\n"
    "- A condition of a threshold is left out if its node was not recorded.\n"
    "- [Adding a CPU](../adding-a-cpu.md) tells how events are matched and groups are combined.\n\n"
    "None of the models has been run by us on real counters. \"Published counts\" are real counts "
    "that\n"
    "others printed together with their percentages. Nodes that they do not cover rest on the\n"
    "vendor's formulas: the model agrees with the vendor's own file on random counts. "
    "`tdreport explain`\n"
    "tells which holds for a node. Reports and figures name whatever is our own proposal.\n\n";

static void append_forms(GString *page, const TdDefinition *definition) {
    for (guint i = 0; i < definition->forms->len; i++) {
        const TdForm *form = td_definition_form(definition, i);
        g_string_append_printf(page, "%s`%s`", i ? "<br>or else " : "", form->text);
        if (form->caveat)
            g_string_append_printf(page, " (with the notice `%s`)", form->caveat->code);
    }
}

/* Only where the model's own source is not the whole story. */
static void append_origin(GString *page, const TdDefinition *definition) {
    if (definition->proposed)
        g_string_append(page, "**Our own proposal.**<br>");
    else if (definition->quantity.source)
        g_string_append_printf(page, "%s.<br>", definition->quantity.source);
}

/* `sharers` are the models whose anchors go into the tables. */
static void append_quantities(GString *page, const TdModel *model, const GPtrArray *sharers) {
    for (size_t i = 0; i < model->n_quantities; i++) {
        const TdQuantity *quantity = &model->quantities[i];
        if (i == 0 || i == model->n_nodes)
            g_string_append_printf(page,
                                   "\n| %s | Unit | Formula | Flagged when |\n|---|---|---|---|\n",
                                   i < model->n_nodes ? "Node" : "Metric");
        g_string_append(page, "| ");
        for (guint j = 0; sharers && j < sharers->len; j++)
            g_string_append_printf(page, "<a id=\"%s-%s\"></a>",
                                   ((const TdModel *)sharers->pdata[j])->name, quantity->id);
        for (int level = 1; level < quantity->level; level++)
            g_string_append(page, "&emsp;");
        g_autofree char *unit = td_unit_and_marks(quantity);
        g_string_append_printf(page, "[%s](#%s) | %s | ", quantity->id, quantity->id, unit);
        append_origin(page, model->source->quantities[i]);
        append_forms(page, model->source->quantities[i]);
        g_string_append_printf(page, quantity->threshold ? " | `%s` |\n" : " | %s|\n",
                               quantity->threshold ? quantity->threshold : "");
    }
}

static void append_terms(GString *page, const TdModel *model) {
    g_autoptr(GPtrArray) terms =
        td_ingredients(model, 0, model->n_quantities, TD_DEFINES_TERM, false);
    g_ptr_array_extend_and_steal(
        terms, td_ingredients(model, 0, model->n_quantities, TD_DEFINES_CONSTANT, false));
    g_string_append(page, "\n| Term | Value |\n|---|---|\n");
    for (guint i = 0; i < terms->len; i++) {
        const TdDefinition *term = terms->pdata[i];
        g_autofree char *words = term->forms->len ? g_strdup("") : td_constant_words(term);
        g_string_append_printf(page, "| `%s` | %s", term->name, words);
        append_forms(page, term);
        g_string_append(page, " |\n");
    }
}

/* "any", "0,1,2,3", "fixed 1 or any", "metrics register". */
static char *counter_words(const TdModel *model, const TdModelEvent *event) {
    if (event->metrics_register)
        return g_strdup("metrics register");
    if (event->kind != TD_EVENT_CORE)
        return g_strdup("");
    GString *words = g_string_new(NULL);
    uint32_t counters = td_model_event_counters(model, event, TD_SMT_OFF);
    if (event->fixed >= 0)
        g_string_append_printf(words, "fixed %d%s", event->fixed, counters ? " or " : "");
    if ((unsigned)__builtin_popcount(counters) == model->counters_smt_off)
        g_string_append(words, "any");
    else
        for (; counters; counters &= counters - 1)
            g_string_append_printf(words, "%d%s", __builtin_ctz(counters),
                                   counters & (counters - 1) ? "," : "");
    if (event->paired)
        g_string_append(words, ", with the next");
    return g_string_free(words, FALSE);
}

static void append_events(GString *page, const TdModel *model) {
    g_autoptr(GPtrArray) events =
        td_ingredients(model, 0, model->n_quantities, TD_DEFINES_EVENT, false);
    if (model->layout != TD_LAYOUT_NONE)
        g_string_append(page, "\n| Event | Code | Counters |\n|---|---|---|\n");
    for (guint i = 0; i < events->len; i++) {
        const TdModelEvent *event = &((const TdDefinition *)events->pdata[i])->event;
        if (event->generic && strcmp(event->generic, event->name) == 0)
            continue;
        g_autofree char *code = td_event_code(model, event);
        g_autofree char *counters = counter_words(model, event);
        g_string_append_printf(page, "| `%s`", event->name);
        if (event->generic)
            g_string_append_printf(page, ", `%s`", event->generic);
        g_string_append_printf(page, " | %s | %s |\n", code, counters);
    }
}

static void append_sets(GString *page, const TdModel *model) {
    if (model->n_sets)
        g_string_append(page, "\n| Set for `--metrics` | Figures |\n|---|---|\n");
    for (size_t i = 0; i < model->n_sets; i++) {
        g_autofree char *members = td_set_members(model, &model->sets[i]);
        g_string_append_printf(page, "| `%s` | %s |\n", model->sets[i].name, members);
    }
}

static char *model_text(const TdModel *model, const GPtrArray *sharers) {
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "Source: %s.\n", model->source->citation);
    if (model->counters)
        g_string_append_printf(text, "Programmable counters: %u", model->counters);
    if (model->counters != model->counters_smt_off)
        g_string_append_printf(text, ", or %u with SMT off", model->counters_smt_off);
    g_string_append(text, model->counters ? ".\n" : "");
    for (guint i = 0; i < model->source->notes->len; i++)
        g_string_append_printf(text, "\n%s\n", (const char *)model->source->notes->pdata[i]);
    append_quantities(text, model, sharers);
    append_terms(text, model);
    append_events(text, model);
    append_sets(text, model);
    return g_string_free(text, FALSE);
}

/* Takes the first of `left`, and all that differ from it in nothing but their CPUs. */
static void append_section(GString *page, GPtrArray *left) {
    const TdModel *first = left->pdata[0];
    g_autofree char *plain = model_text(first, NULL);
    g_autoptr(GPtrArray) sharers = g_ptr_array_new();
    g_string_append(page, "\n## ");
    for (guint i = 0; i < left->len;) {
        const TdModel *model = left->pdata[i];
        g_autofree char *own = model_text(model, NULL);
        if (strcmp(own, plain) != 0) {
            i++;
            continue;
        }
        g_string_append_printf(page, "%s<a id=\"%s\"></a>%s", sharers->len ? "; " : "", model->name,
                               model->title);
        g_ptr_array_add(sharers, g_ptr_array_steal_index(left, i));
    }
    g_autofree char *text = model_text(first, sharers);
    g_string_append_printf(page, "\n\n%s", text);
}

static void append_meanings(GString *page, const GPtrArray *models) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_string_append(page, "\n## Meanings\n\n| Id | Meaning | What to try |\n|---|---|---|\n");
    for (guint i = 0; i < models->len; i++) {
        const TdModel *model = models->pdata[i];
        for (size_t j = 0; j < model->n_quantities; j++) {
            const TdQuantity *quantity = &model->quantities[j];
            if (g_hash_table_add(seen, (char *)quantity->id))
                g_string_append_printf(page, "| <a id=\"%s\"></a>`%s` | %s | %s |\n", quantity->id,
                                       quantity->id, quantity->meaning,
                                       quantity->advice ? quantity->advice : "");
        }
    }
}

static void append_list(GString *page, const GPtrArray *models) {
    g_string_append(page,
                    "| Model | CPU | Levels | Validation | Chosen for |\n|---|---|---|---|---|\n");
    for (guint i = 0; i < models->len; i++) {
        const TdModel *model = models->pdata[i];
        g_autofree char *validation = td_model_validation(model);
        g_string_append_printf(page, "| [%s](%s.md#%s) | %s | %d | %s |", model->name,
                               model->source->family, model->name, model->title, model->depth,
                               validation);
        for (guint j = 0; j < model->source->cpus->len; j++)
            g_string_append_printf(page, " `%s`", (const char *)model->source->cpus->pdata[j]);
        for (size_t j = 1; j < model->n_core_types; j++)
            g_string_append_printf(page, "<br>with %s as `%s`", model->core_types[j].model,
                                   model->core_types[j].pmu);
        g_string_append(page, " |\n");
    }
}

static bool write_page(const char *folder, const char *name, const GString *page, GError **error) {
    g_autofree char *path = g_strdup_printf("%s/%s.md", folder, name);
    return g_file_set_contents_full(path, page->str, (gssize)page->len,
                                    G_FILE_SET_CONTENTS_CONSISTENT, 0666, error);
}

static bool write_family(const char *folder, const GPtrArray *all, const char *family,
                         GError **error) {
    g_autoptr(GPtrArray) models = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++)
        if (strcmp(((const TdModel *)all->pdata[i])->source->family, family) == 0)
            g_ptr_array_add(models, all->pdata[i]);
    g_autoptr(GString) page = g_string_new(GENERATED);
    g_string_append_printf(
        page,
        "# Formulas: %s\n\n[The index](README.md) tells how to read and cite this "
        "page. None of these models has been run by us on real counters.\n\n",
        family);
    append_list(page, models);
    g_autoptr(GPtrArray) left = g_ptr_array_copy(models, NULL, NULL);
    while (left->len > 0)
        append_section(page, left);
    append_meanings(page, models);
    return write_page(folder, family, page, error);
}

bool td_write_formula_pages(const char *folder, GError **error) {
    g_autoptr(GPtrArray) models = td_load_built_in_models(error);
    if (!models)
        return false;
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return td_fail(error, TD_ERROR_SYSTEM, "%s: %s", folder, g_strerror(errno));
    g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < models->len; i++) {
        const TdModel *model = models->pdata[i];
        if (!model->source->family)
            return td_fail(error, TD_ERROR_MALFORMED, "the model %s has no family", model->name);
        if (g_hash_table_add(written, (char *)model->source->family) &&
            !write_family(folder, models, model->source->family, error))
            return false;
    }
    g_autoptr(GString) index = g_string_new(introduction);
    append_list(index, models);
    return write_page(folder, "README", index, error);
}
