/* The hot lines of the hottest functions, with a little of the text around them. */
#include "render/html/sources.h"

#include "base/file.h"
#include "base/text.h"

#include <string.h>

enum {
    MOST_FUNCTIONS = 100,
    MOST_HOT_LINES = 12, /* in one function */
    CONTEXT_LINES = 2,
    LONGEST_LINE = 200, /* bytes */
    LARGEST_FILE = 16 << 20,
};

/* No lines if it cannot be read, or is not text. */
static GStrv lines_of(GHashTable *files, const char *path) {
    GStrv lines = g_hash_table_lookup(files, path);
    if (!lines) {
        size_t length = 0;
        g_autofree char *text = td_read_regular(path, LARGEST_FILE, &length, NULL);
        lines = g_strsplit(text && strlen(text) == length ? text : "", "\n", -1);
        g_hash_table_insert(files, (char *)path, lines);
    }
    return lines;
}

static char *shown_text(const char *line) {
    g_autofree char *start = g_strndup(line, LONGEST_LINE);
    g_autoptr(GString) text = g_string_new(g_strchomp(start));
    g_string_replace(text, "\t", "    ", 0);
    return td_printable(text->str);
}

static void write_line(const TdView *view, const char *path, int64_t number, const char *line,
                       const TdRow *hot) {
    TdJson *json = view->json;
    g_autofree char *file = td_printable(td_base_name(path));
    g_autofree char *text = line ? shown_text(line) : NULL;
    td_json_open(json, NULL, '{');
    td_json_string(json, "file", file);
    td_json_number(json, "number", td_fixed((double)number, 0));
    td_json_string(json, "text", text);
    if (hot) {
        td_write_share(json, hot);
        td_json_open(json, "figures", '{');
        td_write_figures(view, hot, NULL);
        td_json_close(json, '}');
    }
    td_json_close(json, '}');
}

static int by_place(const void *left, const void *right) {
    const TdRow *a = *(const TdRow *const *)left, *b = *(const TdRow *const *)right;
    int order = strcmp(a->file, b->file);
    return order ? order : TD_COMPARE(a->number, b->number);
}

static GPtrArray *hot_lines(const TdCore *core, const TdRow *function) {
    g_autoptr(GPtrArray) lines = td_core_lines(core, function);
    GPtrArray *hot = g_ptr_array_new();
    for (guint i = 0; lines && i < lines->len && hot->len < MOST_HOT_LINES; i++) {
        const TdRow *line = lines->pdata[i];
        if (line->file && line->number > 0)
            g_ptr_array_add(hot, (void *)line);
    }
    g_ptr_array_sort(hot, by_place);
    return hot;
}

static void write_listing(const TdView *view, const GPtrArray *hot, GHashTable *files) {
    int64_t written = 0;
    for (guint i = 0; i < hot->len; i++) {
        const TdRow *line = hot->pdata[i], *next = hot->pdata[MIN(i + 1, hot->len - 1)];
        bool file_goes_on = next != line && g_str_equal(next->file, line->file);
        GStrv text = lines_of(files, line->file);
        int64_t n_lines = g_strv_length(text), number = line->number;
        int64_t context = number <= n_lines ? CONTEXT_LINES : 0;
        int64_t limit = file_goes_on ? MIN(next->number - 1, n_lines) : n_lines;
        int64_t last = MAX(MIN(number + context, limit), number);
        for (int64_t at = MAX(number - context, written + 1); at <= last; at++)
            write_line(view, line->file, at, at <= n_lines ? text[at - 1] : NULL,
                       at == number ? line : NULL);
        written = file_goes_on ? last : 0;
    }
}

void td_write_sources(const TdView *view, const GPtrArray *rows) {
    g_autoptr(GHashTable) files =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_strfreev);
    bool wanted = view->options->sources && view->report->by == TD_BY_FUNCTION;
    td_json_open(view->json, "sources", '[');
    for (guint i = 0; wanted && i < MIN(rows->len, MOST_FUNCTIONS); i++) {
        g_autoptr(GPtrArray) hot = hot_lines(view->core, rows->pdata[i]);
        td_json_open(view->json, NULL, '[');
        write_listing(view, hot, files);
        td_json_close(view->json, ']');
    }
    td_json_close(view->json, ']');
}
