#include "reader/stat/stat_columns.h"

#include "base/error.h"
#include "reader/stat/stat_marks.h"
#include "reader/stat/stat_paste.h"
#include "reader/stat/stat_row.h"

#include <string.h>

#define TITLE "Performance counter stats"
#define ELAPSED "seconds time elapsed"

enum {
    MAX_STRAYS = 1 << 16,
};

typedef struct {
    TdStatFields fields;
    TdStatRowKind kind;
    uint64_t line;
} Row;

typedef enum {
    OUTSIDE,
    IN_TABLE,
    IN_INTERVALS, /* between which the program may print anything */
} State;

struct TdStatColumns {
    TdStatTable *table;
    uint64_t *line;
    State state;
    char *margin;
    TdStatMarks marks;
    bool interrupted; /* by other text, so the table may be over */
    bool wrapped;     /* the last line broke off at the start of its comment */
    bool continues;   /* the last line was the newest row's */

    /* Within a table, the newest row, whose percentage may be yet to come. Outside, the rows since
     * the last other text. */
    GArray *rows;
    GArray *strays; /* rows outside any table, which count only if the text has nothing else */
};

static void clear_row(void *row) {
    td_stat_fields_clear(&((Row *)row)->fields);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Row, clear_row)

static GArray *new_rows(void) {
    GArray *rows = g_array_new(false, false, sizeof(Row));
    g_array_set_clear_func(rows, clear_row);
    return rows;
}

static void move_row(GArray *rows, Row *row) {
    g_array_append_vals(rows, row, 1);
    *row = (Row){0};
}

TdStatColumns *td_stat_columns_new(TdStatTable *table, uint64_t *line) {
    TdStatColumns *columns = g_new(TdStatColumns, 1);
    *columns = (TdStatColumns){
        .table = table, .margin = g_strdup(""), .rows = new_rows(), .strays = new_rows()};
    columns->line = line;
    return columns;
}

void td_stat_columns_free(TdStatColumns *columns) {
    g_array_unref(columns->rows);
    g_array_unref(columns->strays);
    g_free(columns->margin);
    g_free(columns);
}

bool td_is_stat_title(const char *line) {
    return strcasestr(line, TITLE) != NULL;
}

bool td_stat_columns_within(const TdStatColumns *columns) {
    return columns->state != OUTSIDE;
}

static bool add_row(TdStatColumns *columns, Row *row, GError **error) {
    TdStatFields *fields = &row->fields;
    if (row->kind == TD_ROW_DAMAGED)
        return td_fail(error, TD_ERROR_MALFORMED,
                       "\"%.60s\" is not a count and an event; use the table as perf wrote it",
                       fields->value);
    g_autofree char *grouped = fields->value;
    fields->value =
        td_stat_marks_ungroup(&columns->marks, grouped, td_is_stat_unit(fields->unit), row->line);
    if (fields->percent)
        td_stat_marks_note_decimal(&columns->marks, fields->percent, row->line);
    return td_stat_table_add(columns->table, fields, error);
}

static bool add_rows(TdStatColumns *columns, GArray *rows, GError **error) {
    for (unsigned i = 0; i < rows->len; i++) {
        if (!add_row(columns, &g_array_index(rows, Row, i), error)) {
            *columns->line = g_array_index(rows, Row, i).line;
            return false;
        }
    }
    g_array_set_size(rows, 0);
    return true;
}

static bool has_certain_row(const GArray *rows) {
    for (unsigned i = 0; i < rows->len; i++)
        if (g_array_index(rows, Row, i).kind == TD_ROW_CERTAIN)
            return true;
    return false;
}

static void set_rows_aside(TdStatColumns *columns) {
    if (columns->strays->len < MAX_STRAYS && has_certain_row(columns->rows))
        for (unsigned i = 0; i < columns->rows->len; i++)
            move_row(columns->strays, &g_array_index(columns->rows, Row, i));
    g_array_set_size(columns->rows, 0);
}

bool td_stat_columns_close(TdStatColumns *columns, GError **error) {
    if (columns->state == OUTSIDE) {
        set_rows_aside(columns);
        return true;
    }
    if (!add_rows(columns, columns->rows, error) ||
        !td_stat_marks_check(&columns->marks, columns->line, error))
        return false;
    columns->state = OUTSIDE;
    columns->marks = (TdStatMarks){0};
    columns->interrupted = false;
    return td_stat_table_end_run(columns->table, error);
}

bool td_stat_columns_take_strays(TdStatColumns *columns, GError **error) {
    if (columns->strays->len >= MAX_STRAYS)
        return td_fail(error, TD_ERROR_LIMIT, "more rows without a title than the limit of %d",
                       MAX_STRAYS);
    columns->state = IN_TABLE;
    return add_rows(columns, columns->strays, error) && td_stat_columns_close(columns, error);
}

static bool begin(TdStatColumns *columns, State state, const char *line, const char *title,
                  GError **error) {
    /* The heading of intervals comes again every so often. */
    if ((state != IN_INTERVALS || columns->state != state) &&
        (!td_stat_columns_close(columns, error) || !td_stat_table_end_run(columns->table, error)))
        return false;
    columns->state = state;
    g_free(columns->margin);
    columns->margin = g_strndup(line, title - line);
    return true;
}

static bool read_title(TdStatColumns *columns, const char *line, GError **error) {
    const char *title = strcasestr(line, TITLE);
    if (!begin(columns, IN_TABLE, line, title, error))
        return false;
    const char *opening = strchr(title, '\''), *closing = strrchr(title, '\'');
    if (opening == closing)
        return true;
    g_autofree char *target = g_strndup(opening + 1, closing - opening - 1);
    if (g_ascii_strcasecmp(target, "system wide") == 0 || g_str_has_prefix(target, "CPU(s) "))
        td_stat_table_set_system_wide(columns->table);
    else if (opening == title + strlen(TITLE " for ") && !g_str_has_prefix(target, "BPF program"))
        td_stat_table_set_command(columns->table, target);
    return true;
}

/* Where "#  time  counts unit events" begins, or NULL. Commit messages lose the sign. */
static const char *find_heading(const char *line) {
    const char *time = strcasestr(line, "time ");
    if (!time || !strcasestr(time, " counts ") ||
        strcasecmp(line + strlen(line) - 6, "events") != 0)
        return NULL;
    const char *sign = memrchr(line, '#', time - line);
    return sign ? sign : time;
}

static bool read_elapsed(TdStatColumns *columns, const char *text, GError **error) {
    if (columns->state == OUTSIDE && has_certain_row(columns->rows)) {
        if (!td_stat_table_end_run(columns->table, error))
            return false;
        columns->state = IN_TABLE;
    }
    if (columns->state != IN_TABLE)
        return true;
    g_autofree char *seconds = g_strndup(text, strcspn(text, " "));
    td_stat_marks_note_decimal(&columns->marks, seconds, *columns->line);
    return td_stat_table_set_elapsed(columns->table, seconds, error) &&
           td_stat_columns_close(columns, error);
}

static bool is_count(const TdStatColumns *columns, const Row *row) {
    if (columns->state == IN_INTERVALS)
        return row->fields.time && row->kind >= TD_ROW_PLAIN;
    if (row->fields.time && columns->state == IN_TABLE)
        return row->kind >= TD_ROW_CERTAIN;
    return row->kind >=
           (columns->state == IN_TABLE && !columns->interrupted ? TD_ROW_PLAIN : TD_ROW_ALIGNED);
}

static bool read_row(TdStatColumns *columns, const char *text, GError **error) {
    g_auto(Row) row = {.line = *columns->line};
    row.kind = td_stat_row_split(text, &row.fields);
    GArray *rows = columns->rows;
    if (row.kind == TD_ROW_METRIC) {
        Row *last =
            columns->continues && rows->len ? &g_array_index(rows, Row, rows->len - 1) : NULL;
        if (last && !last->fields.percent)
            last->fields.percent = g_steal_pointer(&row.fields.percent);
        return true;
    }
    columns->continues = is_count(columns, &row);
    if (!columns->continues) {
        columns->interrupted |= columns->state == IN_TABLE && row.kind != TD_ROW_NOTHING;
        if (columns->state == OUTSIDE && row.kind != TD_ROW_NOTHING)
            set_rows_aside(columns);
        return true;
    }
    if (row.fields.time && columns->state == IN_TABLE && !td_stat_columns_close(columns, error))
        return false;
    if (rows->len && !row.fields.time != !g_array_index(rows, Row, 0).fields.time)
        set_rows_aside(columns);
    if (row.fields.time && row.kind == TD_ROW_CERTAIN)
        columns->state = IN_INTERVALS;
    if (columns->state != OUTSIDE && !add_rows(columns, rows, error))
        return false;
    if (rows->len == MAX_STRAYS)
        set_rows_aside(columns);
    move_row(rows, &row);
    return true;
}

bool td_stat_columns_read(TdStatColumns *columns, const char *line, GError **error) {
    if (strlen(line) > TD_LONGEST_STAT_LINE && !td_is_stat_title(line))
        return true;
    g_autofree char *plain = td_plain_line(line);
    if (td_is_stat_title(plain))
        return read_title(columns, plain, error);
    const char *heading = find_heading(plain);
    if (heading)
        return begin(columns, IN_INTERVALS, plain, heading, error);

    const char *text = td_skip_margin(plain, columns->margin);
    if (!*text)
        return true;
    if (g_ascii_isdigit(*text) && strcasestr(text, ELAPSED))
        return read_elapsed(columns, text, error);
    const char *time = columns->state == IN_INTERVALS ? td_stat_row_find_time(text) : NULL;
    if (time)
        text = time;
    /* Mail breaks long lines, and "3.1 GHz" is no count. */
    g_autofree char *row =
        g_strconcat(columns->wrapped && columns->continues ? "# " : "", text, NULL);
    columns->wrapped = g_str_has_suffix(text, " #");
    return read_row(columns, row, error);
}
