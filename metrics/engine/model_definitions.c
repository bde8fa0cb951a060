/* A model file's nodes, metrics, terms and constants, and the attributes under them. */
#include "metrics/engine/formula.h"
#include "metrics/engine/model_reader.h"

#include <math.h>
#include <string.h>

static bool read_number(const TdModelReader *reader, const char *text, double *number,
                        GError **error) {
    char *end = NULL;
    *number = g_ascii_strtod(text, &end);
    if (end == text || *end || !isfinite(*number))
        return td_reader_fail(reader, end, error, "expected a number, such as 2.5");
    return true;
}

static bool read_form(TdModelReader *reader, char *text, GError **error) {
    TdDefinition *definition = reader->current;
    if (definition->kind == TD_DEFINES_CONSTANT)
        return read_number(reader, text, &definition->value, error);
    if (reader->replaces_forms)
        g_array_set_size(definition->forms, 0);
    reader->replaces_forms = false;
    return g_ascii_strcasecmp(text, "none") == 0 ||
           td_model_add_form(reader->model, definition, text, td_reader_place(reader, text), error);
}

static bool read_definition(TdModelReader *reader, char *rest, GError **error) {
    size_t length = td_formula_name_length(rest);
    char *after = td_skip_spaces(rest + length);
    if (length == 0 || (*after && *after != '='))
        return td_position_fail(td_reader_place(reader, length ? after : rest), error,
                                "expected a name, and then = or nothing");
    g_autofree char *name = g_strndup(rest, length);
    TdDefines kind = (TdDefines)reader->keyword->detail;
    reader->current =
        td_model_define(reader->model, kind, name, td_reader_place(reader, rest), error);
    if (!reader->current)
        return false;
    reader->current->place = td_reader_place(reader, rest);
    /* A node may have the id of an event, which formulas then tell apart by the underscore. */
    const TdDefinition *namesake = *name == '_' ? td_model_find(reader->model, name + 1) : NULL;
    if (namesake && namesake->kind == TD_DEFINES_EVENT)
        reader->current->quantity.id = reader->current->name + 1;
    return !*after || read_form(reader, td_skip_spaces(after + 1), error);
}

const TdKeyword td_definition_statements[] = {
    {.word = "event", td_read_event},
    {"node", read_definition, TD_DEFINES_NODE},
    {"let", read_definition, TD_DEFINES_TERM},
    {"metric", read_definition, TD_DEFINES_METRIC},
    {"constant", read_definition, TD_DEFINES_CONSTANT},
    {0},
};

static bool read_text(TdModelReader *reader, char *text, GError **error G_GNUC_UNUSED) {
    G_STRUCT_MEMBER(const char *, reader->current, reader->keyword->detail) =
        td_model_keep(reader->model, text);
    return true;
}

static bool read_caveat(TdModelReader *reader, char *name, GError **error) {
    const TdCaveat *caveat = g_hash_table_lookup(reader->model->source->caveats, name);
    const TdDefinition *definition = reader->current;
    if (!caveat)
        return td_reader_fail(reader, name, error, "no notice is called %s", name);
    if (reader->replaces_forms || definition->forms->len == 0)
        return td_reader_fail(reader, name, error, "a caveat follows a formula");
    td_definition_form(definition, definition->forms->len - 1)->caveat = caveat;
    return true;
}

static bool check_node(const TdModelReader *reader, const char *at, const char *attribute,
                       GError **error) {
    return reader->current->kind == TD_DEFINES_NODE ||
           td_reader_fail(reader, at, error, "only a node has a %s", attribute);
}

/* Not #RRGGBB, which would be a comment. */
static bool read_colour(TdModelReader *reader, char *text, GError **error) {
    guint64 colour = 0;
    if (!check_node(reader, text, "colour", error))
        return false;
    if (strlen(text) != strlen("0xRRGGBB") || g_ascii_strncasecmp(text, "0x", 2) != 0 ||
        !g_ascii_string_to_unsigned(text + 2, 16, 0, 0xFFFFFF, &colour, NULL))
        return td_reader_fail(reader, text, error, "expected a colour, such as 0x0072B2");
    reader->current->quantity.colour = (TdColour)colour;
    return true;
}

static bool read_pattern(TdModelReader *reader, char *word, GError **error) {
    static const char *const patterns[TD_N_PATTERNS + 1] = {
        [TD_PATTERN_PLAIN] = "plain",     [TD_PATTERN_SOLID] = "solid",
        [TD_PATTERN_FAINT] = "faint",     [TD_PATTERN_RISING] = "rising",
        [TD_PATTERN_FALLING] = "falling", [TD_PATTERN_UPRIGHT] = "upright",
        [TD_PATTERN_LEVEL] = "level",
    };
    if (!check_node(reader, word, "pattern", error))
        return false;
    int chosen = td_reader_choose(reader, word, patterns + TD_PATTERN_PLAIN, error);
    reader->current->quantity.pattern = (TdPattern)(TD_PATTERN_PLAIN + chosen);
    return chosen >= 0;
}

static bool read_under(TdModelReader *reader, char *name, GError **error) {
    if (!check_node(reader, name, "parent", error))
        return false;
    reader->current->quantity.parent_id = td_model_keep(reader->model, name);
    reader->current->place = td_reader_place(reader, name);
    return true;
}

static bool read_unit(TdModelReader *reader, char *word, GError **error) {
    static const char *const metric_units[] = {"slots", "cycles", "uops",  "percent",
                                               "ratio", "count",  "share", NULL};
    static const char *const node_units[] = {"slots", "cycles", "uops", NULL};
    bool is_node = reader->current->kind == TD_DEFINES_NODE;
    int chosen = td_reader_choose(reader, word, is_node ? node_units : metric_units, error);
    if (chosen < 0)
        return false;
    TdQuantity *quantity = &reader->current->quantity;
    quantity->is_share = g_str_equal(metric_units[chosen], "share");
    quantity->unit = quantity->is_share ? TD_UNIT_PERCENT : (TdUnit)chosen;
    quantity->stacks = is_node && quantity->unit == TD_UNIT_SLOTS;
    return true;
}

static bool read_mark(TdModelReader *reader, char *rest, GError **error) {
    static const char *const marks[] = {"stacks",   "overlaps", "estimate", "whole-run",
                                        "proposal", "vendor",   NULL};
    TdQuantity *quantity = &reader->current->quantity;
    bool *const fields[] = {&quantity->stacks,          &quantity->stacks,
                            &quantity->estimate,        &quantity->whole_run_only,
                            &reader->current->proposed, &reader->current->from_vendor};
    while (*rest) {
        int chosen = td_reader_choose(reader, td_take_word(&rest), marks, error);
        if (chosen < 0)
            return false;
        *fields[chosen] = strcmp(marks[chosen], "overlaps") != 0;
    }
    return true;
}

static bool read_above(TdModelReader *reader, char *text, GError **error) {
    double limit = 0;
    reader->current->above = td_model_keep(reader->model, text);
    return read_number(reader, text, &limit, error);
}

static bool read_flag(TdModelReader *reader, char *text, GError **error) {
    reader->current->above = NULL;
    reader->current->threshold = (TdForm){0};
    return g_ascii_strcasecmp(text, "never") == 0 ||
           td_model_parse_form(reader->model, text, td_reader_place(reader, text),
                               &reader->current->threshold, error);
}

const TdKeyword td_attributes[] = {
    {.word = "=", read_form},
    {"title", read_text, offsetof(TdDefinition, quantity.title)},
    {"short", read_text, offsetof(TdDefinition, quantity.short_title)},
    {"meaning", read_text, offsetof(TdDefinition, quantity.meaning)},
    {"advice", read_text, offsetof(TdDefinition, quantity.advice)},
    {"source", read_text, offsetof(TdDefinition, quantity.source)},
    {"measured-in", read_text, offsetof(TdDefinition, quantity.measured_in)},
    {"next", read_text, offsetof(TdDefinition, next)},
    {.word = "colour", read_colour},
    {.word = "pattern", read_pattern},
    {.word = "under", read_under},
    {.word = "unit", read_unit},
    {.word = "mark", read_mark},
    {.word = "above", read_above},
    {.word = "flag", read_flag},
    {.word = "caveat", read_caveat},
    {0},
};
