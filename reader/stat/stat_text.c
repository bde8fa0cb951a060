#include "reader/stat/stat_text.h"

#include "base/error.h"
#include "base/text.h"
#include "reader/format.h"
#include "reader/stat/other_text.h"
#include "reader/stat/stat_columns.h"
#include "reader/stat/stat_csv.h"
#include "reader/stat/stat_json.h"

#include <inttypes.h>
#include <string.h>

#define STEP ((size_t)1 << 16)
#define MAX_LINE_LENGTH (16 * TD_MIB)
#define MAX_PREAMBLE (16 * TD_MIB) /* of the program's own output, before the first count */

/* How much of a text is kept to tell what it is, should it have no counts. */
enum {
    KEPT_LINES = 2000,
    KEPT_BYTES = 1024,
};

typedef struct {
    TdStatTable *table;
    TdStatCsv *csv;
    TdStatColumns *columns;
    TdStatFields object; /* of JSON, which may span lines */
    uint64_t line;
    GPtrArray *first_lines;
    bool has_running_times; /* all counts have them, or none */
    uint64_t short_line;    /* the first without, or 0 */
    bool binary;
    bool truncated;
} Parser;

static void clear_parser(Parser *parser) {
    td_stat_csv_free(parser->csv);
    td_stat_columns_free(parser->columns);
    g_ptr_array_unref(parser->first_lines);
    td_stat_fields_clear(&parser->object);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parser, clear_parser)

static bool add_count(Parser *parser, TdStatFields *fields, GError **error) {
    bool added = td_stat_columns_close(parser->columns, error) &&
                 td_stat_table_add(parser->table, fields, error);
    td_stat_fields_clear(fields);
    return added;
}

static bool read_json(Parser *parser, const char *line, GError **error) {
    while (td_stat_json_take(&line, &parser->object))
        if (!add_count(parser, &parser->object, error))
            return false;
    return true;
}

static bool end_run(Parser *parser, GError **error) {
    return td_stat_columns_close(parser->columns, error) &&
           td_stat_table_end_run(parser->table, error);
}

/* `ended` says whether the line has its line end. */
static bool read_line(Parser *parser, const char *line, bool ended, GError **error) {
    line += td_byte_order_mark(line);
    /* Pashto's decimal mark, the only one that is neither a point nor a comma. */
    g_autoptr(GString) pointed = strstr(line, "\u066b") ? g_string_new(line) : NULL;
    if (pointed && g_string_replace(pointed, "\u066b", ".", 0))
        line = pointed->str;
    if (parser->first_lines->len < KEPT_LINES)
        g_ptr_array_add(parser->first_lines, g_strndup(line, strnlen(line, KEPT_BYTES)));
    const char *start = line + strspn(line, " \t\"");
    if (g_str_has_prefix(start, "# started on"))
        return end_run(parser, error);
    if (g_str_has_prefix(start, "# ") || td_is_stat_title(line))
        return td_stat_columns_read(parser->columns, line, error);
    if (strstr(line, "\" :") || strstr(line, "\":") || *start == '{' || *start == '}')
        return read_json(parser, line, error);

    g_auto(TdStatFields) fields = {0};
    bool in_table = td_stat_columns_within(parser->columns);
    if (!td_stat_csv_split(parser->csv, line, !in_table, &fields)) {
        /* A table that was pasted often lacks its last line end. */
        parser->truncated |= !ended && g_ascii_isdigit(*start) &&
                             (parser->has_running_times || parser->short_line ||
                              (in_table && !strpbrk(start, "abcdefghijklmnopqrstuvwxyz")));
        return td_stat_columns_read(parser->columns, line, error);
    }
    if (!fields.run_time && parser->has_running_times && !ended) {
        parser->truncated = true;
        return true;
    }
    parser->has_running_times |= fields.run_time != NULL;
    if (!fields.run_time && !parser->short_line)
        parser->short_line = parser->line;
    if (parser->has_running_times && parser->short_line) {
        parser->line = parser->short_line;
        return td_fail(error, TD_ERROR_MALFORMED,
                       "this count lacks a running time and a percentage, which others have");
    }
    return add_count(parser, &fields, error);
}

/* Reads the whole lines of `text`, and leaves the rest. Nothing before `from` ends a line. */
static bool read_lines(Parser *parser, GString *text, size_t from, GError **error) {
    char *line = text->str;
    for (char *end = line + from; *(end += strcspn(end, "\r\n")); line = ++end) {
        bool newline = *end == '\n';
        *end = '\0';
        if (!read_line(parser, line, true, error))
            return false;
        parser->line += newline;
    }
    g_string_erase(text, 0, line - text->str);
    if (text->len > MAX_LINE_LENGTH)
        return td_fail(error, TD_ERROR_LIMIT, "the line is longer than the limit of %d MiB",
                       (int)(MAX_LINE_LENGTH / TD_MIB));
    return true;
}

/* Gives up quietly on input that is not text. */
static bool read_all(Parser *parser, TdInput *input, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    char bytes[STEP];
    for (uint64_t offset = 0; !td_stat_table_is_empty(parser->table) || offset < MAX_PREAMBLE;
         offset += STEP) {
        gssize got = td_input_read(input, offset, bytes, STEP, error);
        if (got <= 0)
            return got == 0 && read_line(parser, text->str, false, error);
        parser->binary = offset == 0 && memchr(bytes, '\0', got);
        if (parser->binary)
            return true;
        for (char *nul = bytes; (nul = memchr(nul, '\0', bytes + got - nul));)
            *nul = '\r';
        size_t from = text->len;
        if (!read_lines(parser, g_string_append_len(text, bytes, got), from, error))
            return false;
    }
    return td_other_text_advice(parser->first_lines) ||
           td_fail(error, TD_ERROR_LIMIT,
                   "not a perf.data file, and no count of perf stat comes within the "
                   "limit of %d MiB; keep counts apart from other output with perf stat -o FILE",
                   (int)(MAX_PREAMBLE / TD_MIB));
}

/* perf's last object may lack its brace, but not its running time. */
static bool end_json(Parser *parser, GError **error) {
    TdStatFields *object = &parser->object;
    if (object->value && object->event && object->percent)
        return add_count(parser, object, error);
    parser->truncated |= object->value != NULL;
    return true;
}

static bool end_text(Parser *parser, GError **error) {
    return end_json(parser, error) && end_run(parser, error) &&
           (!td_stat_table_is_empty(parser->table) ||
            td_stat_columns_take_strays(parser->columns, error));
}

TdStatTable *td_read_stat_text(TdInput *input, TdRecordingInfo *info, GError **error) {
    g_autoptr(TdStatTable) table = td_stat_table_new();
    g_auto(Parser) parser = {.table = table,
                             .csv = td_stat_csv_new(),
                             .first_lines = g_ptr_array_new_with_free_func(g_free),
                             .line = 1};
    parser.columns = td_stat_columns_new(table, &parser.line);
    td_input_stop_keeping(input);
    if (!read_all(&parser, input, error) || !end_text(&parser, error)) {
        g_prefix_error(error, "line %" PRIu64 ": ", parser.line);
        return NULL;
    }
    if (td_stat_table_is_empty(table)) {
        const char *advice =
            parser.binary ? "not a perf.data file, nor the counts of perf stat: it holds NUL bytes"
                          : td_other_text_advice(parser.first_lines);
        g_set_error_literal(error, TD_ERROR, TD_ERROR_MALFORMED,
                            advice ? advice : "not a perf.data file, nor the counts of perf stat");
        return NULL;
    }
    info->truncated = parser.truncated;
    return td_stat_table_finish(table, info, error) ? g_steal_pointer(&table) : NULL;
}
