/* The `reference` and `cite` statements of model files. */
#include "metrics/engine/model_reader.h"

#include <string.h>

const char *const td_field_names[TD_N_FIELDS + 1] = {
    [TD_FIELD_AUTHOR] = "author",
    [TD_FIELD_ORGANIZATION] = "organization",
    [TD_FIELD_TITLE] = "title",
    [TD_FIELD_JOURNAL] = "journal",
    [TD_FIELD_BOOKTITLE] = "booktitle",
    [TD_FIELD_VOLUME] = "volume",
    [TD_FIELD_NUMBER] = "number",
    [TD_FIELD_PAGES] = "pages",
    [TD_FIELD_YEAR] = "year",
    [TD_FIELD_NOTE] = "note",
    [TD_FIELD_DOI] = "doi",
    [TD_FIELD_URL] = "url",
};

static bool read_field(const TdModelReader *reader, TdReference *reference, char *text,
                       GError **error) {
    char *value = strchr(text, ':');
    if (value)
        *value++ = '\0';
    for (size_t i = 0; value && *g_strstrip(value) && i < TD_N_FIELDS; i++)
        if (g_ascii_strcasecmp(g_strchomp(text), td_field_names[i]) == 0) {
            reference->fields[i] = td_model_keep(reader->model, value);
            return true;
        }
    g_autofree char *listed = g_strjoinv(", ", (char **)td_field_names);
    return td_reader_fail(reader, text, error, "expected FIELD: TEXT, with one of %s", listed);
}

/* KEY = FIELD: TEXT; FIELD: TEXT... */
bool td_read_reference(TdModelReader *reader, char *text, GError **error) {
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '-' || text[length] == '_')
        length++;
    char *equals = td_skip_spaces(text + length);
    if (length == 0 || *equals != '=')
        return td_reader_fail(reader, text, error,
                              "expected a key of letters, digits and hyphens, and then =");
    g_autofree char *key = g_ascii_strdown(text, (gssize)length);
    TdReference reference = {.key = td_model_keep(reader->model, key)};
    char *rest = equals + 1;
    for (char *field; (field = strsep(&rest, ";"));) {
        field = td_skip_spaces(field);
        if (*field && !read_field(reader, &reference, field, error))
            return false;
    }
    if (!reference.fields[TD_FIELD_TITLE])
        return td_reader_fail(reader, text, error, "a reference needs a title");
    g_hash_table_insert(reader->model->source->references, (char *)reference.key,
                        g_memdup2(&reference, sizeof reference));
    return true;
}

/* Words, and then any number of [KEY]. Brackets that hold no reference's key are words too. */
bool td_read_citation(TdModelReader *reader, char *text, GError **error G_GNUC_UNUSED) {
    TdModelSource *source = reader->model->source;
    g_ptr_array_set_size(source->cited, 0);
    for (char *open; g_str_has_suffix(text, "]") && (open = strrchr(text, '[')) && open > text;) {
        g_autofree char *key = g_ascii_strdown(open + 1, (gssize)strlen(open) - 2);
        const TdReference *reference = g_hash_table_lookup(source->references, key);
        if (!reference)
            break;
        g_ptr_array_insert(source->cited, 0, (char *)reference->key);
        *open = '\0';
        g_strchomp(text);
    }
    source->citation = td_model_keep(reader->model, text);
    source->citation_is_built_in = reader->built_in;
    return true;
}
