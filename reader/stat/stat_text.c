#include "reader/stat/stat_text.h"

#include "base/error.h"
#include "base/text.h"
#include "reader/format.h"
#include "reader/stat/stat_csv.h"
#include "reader/stat/stat_json.h"

#include <inttypes.h>
#include <string.h>

#define STEP ((size_t)1 << 16)
#define MAX_LINE_LENGTH (16 * TD_MIB)
#define MAX_PREAMBLE (16 * TD_MIB) /* of the program's own output, before the first count */

typedef struct {
    TdStatTable *table;
    TdStatCsv *csv;
    TdStatFields object; /* of JSON, which may span lines */
    uint64_t line;
    uint64_t n_counts;
    bool has_running_times; /* all counts have them, or none */
    uint64_t short_line;    /* the first without, or 0 */
    bool for_people;        /* perf's default output was seen */
    bool truncated;
} Parser;

static void clear_parser(Parser *parser) {
    td_stat_csv_free(parser->csv);
    td_stat_fields_clear(&parser->object);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parser, clear_parser)

static bool add_count(Parser *parser, TdStatFields *fields, GError **error) {
    parser->n_counts++;
    bool added = td_stat_table_add(parser->table, fields, error);
    td_stat_fields_clear(fields);
    return added;
}

static bool read_json(Parser *parser, const char *line, GError **error) {
    while (td_stat_json_take(&line, &parser->object))
        if (!add_count(parser, &parser->object, error))
            return false;
    return true;
}

/* `ended` says whether the line has its line end. */
static bool read_line(Parser *parser, const char *line, bool ended, GError **error) {
    line += td_byte_order_mark(line);
    const char *start = line + strspn(line, " \t\"");
    if (g_str_has_prefix(start, "# started on"))
        td_stat_table_end_run(parser->table);
    parser->for_people |= g_str_has_prefix(start, "Performance counter stats") ||
                          g_str_has_prefix(start, "#           time ");
    if (g_str_has_prefix(start, "# "))
        return true;
    if (strstr(line, "\" :") || strstr(line, "\":") || *start == '{' || *start == '}')
        return read_json(parser, line, error);

    g_auto(TdStatFields) fields = {0};
    if (!td_stat_csv_split(parser->csv, line, &fields)) {
        parser->truncated |= !ended && g_ascii_isdigit(*start);
        return true;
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
    for (uint64_t offset = 0; parser->n_counts || offset < MAX_PREAMBLE; offset += STEP) {
        gssize got = td_input_read(input, offset, bytes, STEP, error);
        if (got <= 0)
            return got == 0 && read_line(parser, text->str, false, error);
        if (offset == 0 && memchr(bytes, '\0', got))
            return true;
        for (char *nul = bytes; (nul = memchr(nul, '\0', bytes + got - nul));)
            *nul = '\r';
        size_t from = text->len;
        if (!read_lines(parser, g_string_append_len(text, bytes, got), from, error))
            return false;
    }
    return td_fail(error, TD_ERROR_LIMIT,
                   "not a perf.data file, and no count of perf stat -x or -j comes within the "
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

TdStatTable *td_read_stat_text(TdInput *input, TdRecordingInfo *info, GError **error) {
    g_autoptr(TdStatTable) table = td_stat_table_new();
    g_auto(Parser) parser = {.table = table, .csv = td_stat_csv_new(), .line = 1};
    td_input_stop_keeping(input);
    if (!read_all(&parser, input, error) || !end_json(&parser, error)) {
        g_prefix_error(error, "line %" PRIu64 ": ", parser.line);
        return NULL;
    }
    if (parser.n_counts == 0) {
        g_set_error_literal(error, TD_ERROR, TD_ERROR_MALFORMED,
                            parser.for_people
                                ? "this is perf stat's output for people to read; run perf stat "
                                  "again with -x, or -j"
                                : "not a perf.data file, nor the counts of perf stat -x or -j");
        return NULL;
    }
    info->truncated = parser.truncated;
    td_stat_table_finish(table, info);
    return g_steal_pointer(&table);
}
