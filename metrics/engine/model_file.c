#include "metrics/engine/model_file.h"

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "metrics/engine/built_in.h"
#include "metrics/engine/model_reader.h"

#include <string.h>

/* Text that was copied from a web page has these. */
#define NO_BREAK_SPACE "\xc2\xa0"

enum {
    MAX_FILES = 64,
};

TdSourcePosition td_reader_place(const TdModelReader *reader, const char *at) {
    TdSourcePosition place = reader->start;
    place.offset = (size_t)(at - reader->lines);
    return place;
}

char *td_skip_spaces(char *at) {
    while (g_ascii_isspace(*at))
        at++;
    return at;
}

char *td_take_word(char **rest) {
    char *word = *rest;
    char *end = word;
    while (*end && !g_ascii_isspace(*end))
        end++;
    *rest = td_skip_spaces(end);
    *end = '\0';
    return word;
}

int td_reader_choose(const TdModelReader *reader, const char *word, const char *const *choices,
                     GError **error) {
    for (int i = 0; choices[i]; i++)
        if (g_ascii_strcasecmp(word, choices[i]) == 0)
            return i;
    g_autofree char *listed = g_strjoinv(", ", (char **)choices);
    td_reader_fail(reader, word, error, "expected one of %s", listed);
    return -1;
}

static const TdKeyword *find_keyword(const TdKeyword *table, const char *word, size_t length) {
    char first = g_ascii_tolower(*word);
    for (; table->word; table++)
        if (*table->word == first && g_ascii_strncasecmp(word, table->word, length) == 0 &&
            !table->word[length])
            return table;
    return NULL;
}

static bool fail_unknown_keyword(const TdModelReader *reader, const char *line, size_t length,
                                 GError **error) {
    const TdKeyword *tables[] = {td_definition_statements, td_attributes, td_model_statements};
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const TdKeyword *keyword = tables[i]; keyword->word; keyword++)
            if (g_ascii_isalpha(*keyword->word))
                g_strv_builder_add(builder, keyword->word);
    g_auto(GStrv) known = g_strv_builder_end(builder);
    g_autofree char *cut = g_strndup(line, MIN(length, 40));
    const char *word = td_model_keep(reader->model, cut);
    g_autofree char *hint = td_suggestion(word, (const char *const *)known);
    return td_reader_fail(reader, line, error, "\"%s\" is not a keyword of model files%s", word,
                          hint);
}

static bool read_line(TdModelReader *reader, char *line, GError **error) {
    size_t length = *line == '=' ? 1 : strcspn(line, " \t");
    const TdKeyword *keyword = find_keyword(td_attributes, line, length);
    if (keyword && !reader->current)
        return td_reader_fail(reader, line, error,
                              "%s belongs under a node, metric, let or constant", keyword->word);
    if (!keyword) {
        reader->current = NULL;
        reader->replaces_forms = true;
        keyword = find_keyword(td_definition_statements, line, length);
    }
    if (!keyword)
        keyword = find_keyword(td_model_statements, line, length);
    if (!keyword)
        return fail_unknown_keyword(reader, line, length, error);
    char *rest = td_skip_spaces(line + length);
    if (!*rest)
        return td_reader_fail(reader, rest, error, "expected something after %s", keyword->word);
    reader->keyword = keyword;
    return keyword->read(reader, rest, error);
}

/* Ends the statement that begins at `line`, blanking comments and the breaks between its continued
 * lines, so that offsets stay those of the file. Gives the start of the next. */
static char *end_statement(char *line) {
    for (char *at = line;;) {
        char *end = at + strcspn(at, "\r\n");
        char *next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        char *last = memchr(at, '#', (size_t)(end - at));
        if (!last)
            last = end;
        while (last > at && g_ascii_isspace(last[-1]))
            last--;
        if (last == at || last[-1] != '\\') {
            *last = '\0';
            return next;
        }
        memset(last - 1, ' ', (size_t)(next - last) + 1);
        at = next;
    }
}

static bool read_file(TdModelReader reader, const char *file, const char *text, GError **error) {
    text += td_byte_order_mark(text);
    g_autofree char *lines = g_strdup(text);
    for (char *at = lines; (at = strstr(at, NO_BREAK_SPACE));)
        memset(at, ' ', strlen(NO_BREAK_SPACE));
    reader.lines = lines;
    reader.start = (TdSourcePosition){
        .file = td_model_keep(reader.model, file),
        .text = reader.built_in ? text : g_string_chunk_insert(reader.model->source->strings, text),
        .built_in = reader.built_in};
    for (char *line = lines, *next; *line; line = next) {
        next = end_statement(line);
        line = g_strchomp(td_skip_spaces(line));
        if (*line && !read_line(&reader, line, error))
            return false;
    }
    return true;
}

bool td_read_include(TdModelReader *reader, char *name, GError **error) {
    g_autofree char *path = NULL;
    if (reader->folder)
        path = g_path_is_absolute(name) ? g_strdup(name)
                                        : g_build_filename(reader->folder, name, NULL);
    bool is_own = path && g_file_test(path, G_FILE_TEST_IS_REGULAR);
    const TdBuiltIn *built_in = is_own ? NULL : td_built_in(name);
    if (!is_own && !built_in)
        return td_reader_fail(reader, name, error, "%s is neither a file nor a built-in model",
                              name);
    if (!g_hash_table_add(reader->included, g_strdup(is_own ? path : built_in->name)))
        return true;
    if (g_hash_table_size(reader->included) > MAX_FILES)
        return td_reader_fail(reader, name, error, "more than %d files are included", MAX_FILES);
    TdModelReader inner = {
        .model = reader->model, .included = reader->included, .built_in = !is_own};
    if (built_in)
        return read_file(inner, built_in->name, built_in->text, error);
    g_autofree char *text = td_read_regular(path, TD_MAX_MODEL_BYTES, NULL, error);
    g_autofree char *folder = g_path_get_dirname(path);
    inner.folder = folder;
    return text ? read_file(inner, path, text, error)
                : td_position_error(td_reader_place(reader, name), error);
}

bool td_model_read(TdModel *model, const char *file, const char *text, const char *folder,
                   GError **error) {
    g_autoptr(GHashTable) included = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    TdModelReader reader = {.model = model, .included = included, .built_in = true};
    const TdBuiltIn *common = td_built_in("common/base");
    g_hash_table_add(included, g_strdup(common->name));
    if (!read_file(reader, common->name, common->text, error))
        return false;
    reader.folder = folder;
    reader.built_in = td_built_in(file) && td_built_in(file)->text == text;
    reader.outermost = true;
    return read_file(reader, file, text, error);
}
