#include "metrics/engine/source.h"

#include "base/error.h"
#include "base/text.h"
#include "metrics/engine/formula.h"

#include <math.h>
#include <string.h>

static char fold(char letter) {
    return (char)(letter == '-' ? '_' : g_ascii_isupper(letter) ? letter - 'A' + 'a' : letter);
}

static guint name_hash(const void *key) {
    guint hash = 0;
    for (const char *at = key; *at; at++)
        hash = hash * 31 + (guchar)fold(*at);
    return hash;
}

static gboolean names_equal(const void *first, const void *second) {
    const char *a = first;
    const char *b = second;
    for (; *a && fold(*a) == fold(*b); a++)
        b++;
    return !*a && !*b;
}

static void definition_free(void *data) {
    TdDefinition *definition = data;
    g_array_unref(definition->forms);
    g_array_unref(definition->encodings);
    g_free(definition);
}

TdModel *td_model_new(const char *name) {
    TdModel *model = g_new0(TdModel, 1);
    model->source = g_new(TdModelSource, 1);
    *model->source = (TdModelSource){
        .strings = g_string_chunk_new(1 << 14),
        .definitions = g_ptr_array_new_with_free_func(definition_free),
        .names = g_hash_table_new(name_hash, names_equal),
        .caveats = g_hash_table_new_full(name_hash, names_equal, NULL, g_free),
        .instead = g_hash_table_new(name_hash, names_equal),
        .formulas = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
        .sets = g_array_new(FALSE, FALSE, sizeof(TdSetSource)),
        .core_types = g_array_new(FALSE, FALSE, sizeof(TdCoreType)),
        .cpus = g_ptr_array_new(),
        .never_zero = g_ptr_array_new(),
        .counted = g_ptr_array_new(),
        .notes = g_ptr_array_new(),
        .cited = g_ptr_array_new(),
        .references = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
    };
    model->name = model->title = td_model_keep(model, name);
    return model;
}

void td_model_free(TdModel *model) {
    if (!model || model->n_sharers-- > 0)
        return;
    TdModelSource *source = model->source;
    g_string_chunk_free(source->strings);
    g_ptr_array_unref(source->definitions);
    g_hash_table_unref(source->names);
    g_hash_table_unref(source->caveats);
    g_hash_table_unref(source->instead);
    g_ptr_array_unref(source->formulas);
    g_array_unref(source->sets);
    g_array_unref(source->core_types);
    g_ptr_array_unref(source->cpus);
    g_ptr_array_unref(source->never_zero);
    g_ptr_array_unref(source->counted);
    g_ptr_array_unref(source->notes);
    g_ptr_array_unref(source->cited);
    g_hash_table_unref(source->references);
    g_free(source->events);
    g_free(source->quantities);
    g_free(source);
    for (size_t i = 0; i < model->n_sets; i++)
        g_free(model->sets[i].quantities);
    g_free(model->sets);
    g_free(model->events);
    g_free(model->quantities);
    g_free(model);
}

TdMetricSet *td_model_set(const TdModel *model, const char *name) {
    for (size_t i = 0; i < model->n_sets; i++)
        if (names_equal(model->sets[i].name, name))
            return &model->sets[i];
    return NULL;
}

const char *td_model_instead(const TdModel *model, const char *name) {
    return g_hash_table_lookup(model->source->instead, name);
}

uint32_t td_model_event_counters(const TdModel *model, const TdModelEvent *event, TdSmt smt) {
    unsigned count = smt == TD_SMT_OFF ? model->counters_smt_off : model->counters;
    return event->counters & (uint32_t)((UINT64_C(1) << count) - 1);
}

const char *td_model_keep(TdModel *model, const char *text) {
    g_autofree char *squeezed = g_strdup(text);
    char *to = squeezed;
    for (const char *from = squeezed; *from; from++) {
        if (*from != ' ' && !g_ascii_iscntrl(*from))
            *to++ = *from;
        else if (to > squeezed && to[-1] != ' ')
            *to++ = ' ';
    }
    *to = '\0';
    g_autofree char *printable = td_printable(g_strchomp(squeezed));
    return g_string_chunk_insert(model->source->strings, printable);
}

TdDefinition *td_model_find(const TdModel *model, const char *name) {
    return g_hash_table_lookup(model->source->names, name);
}

void td_model_alias(TdModel *model, TdDefinition *definition, const char *name) {
    g_hash_table_insert(model->source->names, (char *)td_model_keep(model, name), definition);
}

static void rename_in_form(const TdModel *model, const TdForm *form, const TdDefinition *old,
                           const char *name) {
    for (guint at = 0; form->formula && at < form->formula->len; at++) {
        TdStep *step = &g_array_index(form->formula, TdStep, at);
        if (step->op == TD_OP_NAME && td_model_find(model, step->name) == old &&
            form->place.built_in)
            step->name = name;
    }
}

/* A user's file may have given a name another use before the model that it includes took it. The
 * built-in definition then goes on under a new one. */
static void give_up_name(TdModel *model, TdDefinition *old, TdDefines new_kind) {
    g_autofree char *prefixed = g_strconcat(TD_RENAMED_PREFIX, old->name, NULL);
    const char *name = td_model_keep(model, prefixed);
    for (guint i = 0; i < model->source->definitions->len; i++) {
        const TdDefinition *user = td_model_definition(model, i);
        for (guint form = 0; form < user->forms->len; form++)
            rename_in_form(model, td_definition_form(user, form), old, name);
        rename_in_form(model, &user->threshold, old, name);
    }
    for (guint i = 0; i < model->source->sets->len; i++) {
        TdSetSource *set = &g_array_index(model->source->sets, TdSetSource, i);
        g_auto(GStrv) members = g_strsplit(set->members, " ", -1);
        g_autoptr(GString) renamed = g_string_new(NULL);
        for (char **member = members; *member; member++)
            g_string_append_printf(renamed, "%s ",
                                   td_model_find(model, *member) == old ? name : *member);
        if (set->place.built_in)
            set->members = td_model_keep(model, renamed->str);
    }
    td_model_alias(model, old, name);
    old->name = name;
    if (new_kind >= TD_DEFINES_NODE)
        old->quantity.id = name;
}

TdDefinition *td_model_define(TdModel *model, TdDefines kind, const char *name,
                              TdSourcePosition place, GError **error) {
    static const char *const kinds[] = {"an event", "a constant", "a term", "a node", "a metric"};
    TdDefinition *definition = td_model_find(model, name);
    if (definition && definition->kind != kind && definition->kind != TD_DEFINES_EVENT &&
        definition->kind != TD_DEFINES_NODE && definition->place.built_in && !place.built_in)
        give_up_name(model, g_steal_pointer(&definition), kind);
    if (definition && definition->kind != kind) {
        td_position_fail(place, error, "%s is already %s", name, kinds[definition->kind]);
        return NULL;
    }
    if (definition)
        return definition;
    if (model->source->definitions->len == TD_MAX_DEFINITIONS) {
        td_position_fail(place, error, "a model holds at most %d definitions", TD_MAX_DEFINITIONS);
        return NULL;
    }
    g_autofree char *lower = g_ascii_strdown(name, -1);
    const char *kept = td_model_keep(model, lower);
    definition = g_new(TdDefinition, 1);
    *definition = (TdDefinition){
        .kind = kind,
        .name = kept,
        .place = place,
        .index = model->source->definitions->len,
        .position = TD_NONE,
        .forms = g_array_new(FALSE, FALSE, sizeof(TdForm)),
        .value = NAN,
        .event = {.name = kept,
                  .kind = TD_EVENT_NAME_ONLY,
                  .counters = UINT32_MAX,
                  .most_per_cycle = 1,
                  .fixed = -1},
        .encodings = g_array_new(FALSE, FALSE, sizeof(TdEncoding)),
        .quantity = {.id = kept,
                     .title = kept,
                     .meaning = "",
                     .parent = -1,
                     .unit = kind == TD_DEFINES_NODE ? TD_UNIT_SLOTS : TD_UNIT_RATIO,
                     .colour = TD_NO_COLOUR,
                     .family_colour = TD_NO_COLOUR,
                     .pattern = kind == TD_DEFINES_NODE ? TD_PATTERN_PLAIN : TD_PATTERN_NONE,
                     .stacks = kind == TD_DEFINES_NODE},
    };
    g_ptr_array_add(model->source->definitions, definition);
    g_hash_table_insert(model->source->names, (char *)kept, definition);
    return definition;
}

bool td_model_parse_form(TdModel *model, const char *text, TdSourcePosition place, TdForm *form,
                         GError **error) {
    size_t offset = 0;
    TdProgram *formula = td_formula_parse(text, model->source->strings, &offset, error);
    if (!formula) {
        if (!place.text)
            g_prefix_error(error, "character %zu of its formula: ", offset + 1);
        place.offset += offset;
        return td_position_error(place, error);
    }
    g_ptr_array_add(model->source->formulas, formula);
    model->source->n_steps += formula->len;
    if (model->source->n_steps > TD_MAX_MODEL_STEPS)
        return td_position_fail(place, error, "a model's formulas have at most %d parts in all",
                                TD_MAX_MODEL_STEPS);
    *form = (TdForm){.formula = formula, .text = td_model_keep(model, text), .place = place};
    return true;
}

bool td_model_add_form(TdModel *model, TdDefinition *definition, const char *text,
                       TdSourcePosition place, GError **error) {
    TdForm form;
    if (!td_model_parse_form(model, text, place, &form, error))
        return false;
    g_array_append_val(definition->forms, form);
    return true;
}

void td_definition_encode(TdDefinition *definition, TdEncoding encoding) {
    for (guint i = definition->encodings->len; i-- > 0;)
        if (g_array_index(definition->encodings, TdEncoding, i).kind == encoding.kind)
            g_array_remove_index(definition->encodings, i);
    g_array_append_val(definition->encodings, encoding);
    definition->event.kind = encoding.kind;
    definition->event.config = encoding.config;
    definition->event.config1 = encoding.config1;
}

bool td_position_error(TdSourcePosition place, GError **error) {
    if (!place.text) {
        g_prefix_error(error, "%s: ", place.file);
        return false;
    }
    size_t line = 1;
    size_t column = 1;
    for (const char *at = place.text; *at && at < place.text + place.offset; at++) {
        bool ends_line = *at == '\n' || (*at == '\r' && at[1] != '\n');
        bool continues_character = (*at & 0xc0) == 0x80;
        line += ends_line;
        column = ends_line ? 1 : column + !continues_character;
    }
    g_prefix_error(error, "%s:%zu:%zu: ", place.file, line, column);
    return false;
}

bool td_position_fail(TdSourcePosition place, GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(TD_ERROR, TD_ERROR_MALFORMED, format, arguments));
    va_end(arguments);
    return td_position_error(place, error);
}
