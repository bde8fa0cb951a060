#include "reader/stat/stat_csv.h"

#include <string.h>

enum {
    MAX_CELLS = 96,
    MAX_CELLS_BEFORE_EVENT = 16,
    MAX_GUESSES = 6, /* at a line's separator */
};

struct TdStatCsv {
    GRegex *around_unit; /* a value's end, the separator, a unit, the separator again, a name */
    GRegex *around_time; /* the separator, a running time, the separator again, a percentage */
    char *separator;     /* the last that worked, or the usual one */
    bool proven;
};

/* How much of a count's shape a line must have. */
typedef enum {
    FORM_FULL,
    FORM_ODD_UNIT, /* one that we do not know, which might also be part of a thread's name */
    FORM_SHORT,    /* before Linux 4.1, a line ended with the event */
    FORM_DAMAGED,  /* all but the value: it must not pass for the program's own output */
} Form;

typedef struct {
    char text[TD_LONGEST_STAT_LINE + 1];
    const char *cells[MAX_CELLS];
    size_t count;
    const char *separator;
    bool in_numbers; /* the separator may also be the decimal mark */
    bool in_names;   /* or stand anywhere in an event's name */
} Row;

TdStatCsv *td_stat_csv_new(void) {
    TdStatCsv *csv = g_new0(TdStatCsv, 1);
    csv->around_unit = g_regex_new("(?<=[0-9>])(?=\"?([^0-9A-Za-z\"<>]{1,8}?)"
                                   " {0,8}\"?[A-Za-z%]{0,16}\"? {0,8}\\1 {0,8}\"?[A-Za-z])",
                                   G_REGEX_RAW, 0, NULL);
    csv->around_time = g_regex_new(
        "(?<=[A-Za-z0-9/%])(?=\"?([^0-9A-Za-z\"<>]{1,8}?)\"?[0-9]+\"?\\1\"?[0-9]{1,3}(?![0-9]))",
        G_REGEX_RAW, 0, NULL);
    csv->separator = g_strdup(",");
    return csv;
}

void td_stat_csv_free(TdStatCsv *csv) {
    g_regex_unref(csv->around_unit);
    g_regex_unref(csv->around_time);
    g_free(csv->separator);
    g_free(csv);
}

/* The end of the cell that begins at `start`. A spreadsheet's quotes protect what they enclose. */
static char *cell_end(char *start, const char *separator) {
    char *first = start + (*separator == ' ' ? 0 : strspn(start, " "));
    char *closing = *first == '"'   ? strchr(first + 1, '"')
                    : *first == '<' ? strchr(first, '>')
                                    : NULL;
    return strstr(closing ? closing : start, separator);
}

static const char *unquoted(char *cell) {
    size_t length = strlen(g_strstrip(cell));
    if (length < 2 || cell[0] != '"' || cell[length - 1] != '"')
        return cell;
    cell[length - 1] = '\0';
    return g_strstrip(cell + 1);
}

static void split(Row *row, const char *line, const char *separator) {
    g_strlcpy(row->text, line + strspn(line, " "), sizeof row->text);
    row->separator = separator;
    row->in_numbers = !separator[1] && strchr(",.", *separator);
    row->in_names = !separator[1] && strchr(":-._/=", *separator);
    row->count = 0;
    for (char *start = row->text; start && row->count < MAX_CELLS;) {
        char *end = cell_end(start, separator);
        if (end)
            *end = '\0';
        row->cells[row->count++] = unquoted(start);
        start = end ? end + strlen(separator) : NULL;
    }
}

static const char *cell(const Row *row, size_t at) {
    return at < row->count ? row->cells[at] : "";
}

static char *join(const Row *row, size_t first, size_t end) {
    GString *joined = g_string_new(cell(row, first));
    for (size_t at = first + 1; at < end; at++)
        g_string_append(g_string_append(joined, row->separator), cell(row, at));
    return g_string_free(joined, false);
}

static bool consists_of(const char *text, const char *characters) {
    return *text && !text[strspn(text, characters)];
}

static bool is_number(const char *text) {
    return g_ascii_isdigit(*text) && consists_of(text, TD_DIGITS ".,");
}

/* Whether cells `at` and `at + 1` are one number with two decimals, and then `suffix`. */
static bool is_split_number(const Row *row, size_t at, const char *suffix) {
    const char *decimals = cell(row, at + 1);
    return row->in_numbers && consists_of(cell(row, at), TD_DIGITS) &&
           strspn(decimals, TD_DIGITS) == 2 && g_str_equal(decimals + 2, suffix);
}

/* An event's terms stand between two slashes. */
static size_t end_of_event(const Row *row, size_t first) {
    size_t slashes = 0;
    for (size_t at = first; at < row->count; at++) {
        for (const char *c = row->cells[at]; *c; c++)
            slashes += *c == '/';
        if (slashes % 2 == 0)
            return at + 1;
    }
    return first + 1;
}

static size_t skip_variance(const Row *row, size_t at) {
    if (is_split_number(row, at, "%"))
        return at + 2;
    return at + g_str_has_suffix(cell(row, at), "%");
}

static bool is_run_time(const char *text) {
    return g_ascii_isdigit(*text) &&
           consists_of(text, TD_DIGITS ".,' _Ee+\xc2\xa0\xe2\x80\xaf\x99");
}

/* Reads what follows the event. False unless it has a running time and a percentage. */
static bool take_tail(const Row *row, size_t at, TdStatFields *fields) {
    size_t cgroup = at;
    bool has_cgroup = !is_run_time(cell(row, at)) && skip_variance(row, at) == at;
    at = skip_variance(row, at + has_cgroup);
    if (!is_run_time(cell(row, at)) || !is_number(cell(row, at + 1)))
        return false;
    fields->cgroup = has_cgroup ? g_strdup(cell(row, cgroup)) : NULL;
    fields->run_time = g_strdup(cell(row, at));
    fields->percent = join(row, at + 1, at + 2 + is_split_number(row, at + 1, ""));
    return true;
}

/* Whether perf's own running time and percentage begin at `at`, and not the digits of a name. */
static bool is_exact_tail(const Row *row, size_t at) {
    at = skip_variance(row, at);
    const char *percent = cell(row, at + 1);
    size_t whole = strspn(percent, TD_DIGITS);
    return consists_of(cell(row, at), TD_DIGITS) && whole <= 3 &&
           (is_split_number(row, at + 1, "") ||
            (is_number(percent) && strlen(percent) == whole + strlen(".00")));
}

/* With such a separator, a cgroup is told from the rest of a name only by its slash. */
static size_t end_of_cut_event(const Row *row, size_t first) {
    size_t end = *row->separator == '/' ? first + 1 : end_of_event(row, first);
    while (end < row->count && !is_exact_tail(row, end))
        end++;
    for (size_t at = first + 1; at < end && *row->separator != '/'; at++)
        if (!*row->cells[at] || *row->cells[at] == '/')
            return at;
    return end;
}

static bool is_thread(const char *text) {
    const char *dash = strrchr(text, '-');
    return dash && dash != text && consists_of(dash + 1, TD_DIGITS);
}

/* The place's end, among the cells before `last`; `first` if there is none. */
static size_t end_of_place(const Row *row, size_t first, size_t last, bool *counts_cpus) {
    const char *text = cell(row, first);
    *counts_cpus = false;
    for (size_t at = first; at < last; at++)
        if (is_thread(row->cells[at]))
            return at + 1;
    if (first >= last)
        return first;
    *counts_cpus = strchr("SNsn", text[0]) && text[0] && g_ascii_isdigit(text[1]);
    if (g_str_equal(row->separator, "-") && !is_number(text))
        return last - (*counts_cpus && is_number(row->cells[last - 1]));
    return first + (*counts_cpus || g_ascii_strncasecmp(text, "CPU", 3) == 0);
}

/* The number of cells that the time takes, among those before `last`. */
static size_t end_of_time(const Row *row, size_t last) {
    const char *first = row->cells[0], *second = row->cells[1];
    if (last == 0 || !is_number(first))
        return last > 0 && g_ascii_strcasecmp(first, "summary") == 0;
    if (!row->in_numbers || strpbrk(first, ".,") || g_ascii_isalpha(*second))
        return 1;
    return last > 1 && strlen(second) == 9 && is_number(second) ? 2 : 0;
}

/* Reads the cells before the unit. What is not a time or a place is left to the value, so that a
 * fault shows there. */
static void take_head(const Row *row, size_t unit, TdStatFields *fields) {
    size_t last = unit - 1;
    size_t at = end_of_time(row, last);
    if (at)
        fields->time = join(row, 0, at);
    bool counts_cpus;
    size_t end = end_of_place(row, at, last, &counts_cpus);
    if (end > at)
        fields->place = join(row, at, end);
    fields->value = join(row, end + (counts_cpus && end < last), unit);
}

static bool may_be_unit(const char *text) {
    return !strpbrk(text, TD_DIGITS) && !td_is_stat_absence(text);
}

static bool ends_like_value(const char *text) {
    return *text && (g_ascii_isdigit(text[strlen(text) - 1]) || td_is_stat_absence(text));
}

/* Forms that lack a part are taken only where the rest is distinct. */
static bool fits(const Row *row, size_t event, Form form) {
    const char *value = row->cells[event - 2];
    const char *unit = row->cells[event - 1];
    const char *name = row->cells[event];
    if (!g_ascii_isalpha(*name) || is_thread(name) || td_is_stat_unit(name))
        return false;
    if (form == FORM_ODD_UNIT)
        return may_be_unit(unit) && ends_like_value(value);
    if (*unit && !td_is_stat_unit(unit))
        return false;
    if (form == FORM_FULL)
        return ends_like_value(value);
    if (form == FORM_DAMAGED)
        return !strchr(name, ' ') && (*row->separator != ' ' || is_exact_tail(row, event + 1));
    return *row->separator != ' ' && !row->in_names && !strchr(name, ' ') &&
           (is_number(value) || td_is_stat_absence(value));
}

static bool take_fields(const Row *row, Form form, TdStatFields *fields) {
    for (size_t event = 2; event < MIN(row->count, MAX_CELLS_BEFORE_EVENT); event++) {
        if (!fits(row, event, form))
            continue;
        size_t end = row->in_names ? end_of_cut_event(row, event) : end_of_event(row, event);
        if (form != FORM_SHORT && !take_tail(row, end, fields))
            continue;
        fields->event = join(row, event, end);
        fields->unit = g_strdup(row->cells[event - 1]);
        take_head(row, event - 1, fields);
        return true;
    }
    return false;
}

static bool split_at(const char *line, const char *separator, Form form, TdStatFields *fields) {
    Row row;
    split(&row, line, separator);
    return take_fields(&row, form, fields) ||
           (form == FORM_FULL && take_fields(&row, FORM_ODD_UNIT, fields));
}

/* Takes `separator`, and keeps it if it splits the line. */
static bool adopt(TdStatCsv *csv, const char *line, char *separator, Form form,
                  TdStatFields *fields) {
    bool splits = split_at(line, separator, form, fields);
    g_free(splits ? csv->separator : separator);
    if (splits)
        csv->separator = separator;
    return splits;
}

static bool guess_separator(TdStatCsv *csv, const char *line, Form form, TdStatFields *fields) {
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(form == FORM_DAMAGED ? csv->around_time : csv->around_unit, line, 0, &match);
    for (int guess = 0; guess < MAX_GUESSES && g_match_info_matches(match); guess++) {
        /* A separator of two colons looks like an empty unit between single ones. */
        g_autofree char *separator = g_match_info_fetch(match, 1);
        if (adopt(csv, line, g_strdup(separator), form, fields) ||
            adopt(csv, line, g_strconcat(separator, separator, NULL), form, fields))
            return true;
        g_match_info_next(match, NULL);
    }
    return false;
}

bool td_stat_csv_split(TdStatCsv *csv, const char *line, bool may_be_short, TdStatFields *fields) {
    if (strlen(line) > TD_LONGEST_STAT_LINE)
        return false;
    bool found =
        split_at(line, csv->separator, FORM_FULL, fields) ||
        (csv->proven && split_at(line, csv->separator, FORM_DAMAGED, fields)) ||
        guess_separator(csv, line, FORM_FULL, fields) ||
        (!csv->proven && (split_at(line, csv->separator, FORM_DAMAGED, fields) ||
                          guess_separator(csv, line, FORM_DAMAGED, fields))) ||
        (may_be_short && (split_at(line, csv->separator, FORM_SHORT, fields) ||
                          (!csv->proven && guess_separator(csv, line, FORM_SHORT, fields))));
    csv->proven |= found;
    return found;
}
