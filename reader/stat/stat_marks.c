#include "reader/stat/stat_marks.h"

#include "base/error.h"
#include "reader/stat/stat_line.h"

#include <inttypes.h>
#include <string.h>

static void note(TdMarkUse *uses, char mark, const char *text, uint64_t line) {
    TdMarkUse *use = &uses[mark == ','];
    if ((mark != '.' && mark != ',') || use->line)
        return;
    use->line = line;
    g_strlcpy(use->text, text, sizeof use->text);
}

/* The end of the whole part, whose groups are of three, of two and a last of three as in India, or
 * of four as in Taiwan. Counts them in `n_groups`. */
static const char *skip_groups(const char *text, size_t *n_groups) {
    size_t first = strspn(text, TD_DIGITS);
    const char *at = text + first;
    char mark = *at;
    size_t usual = 0, last = 0;
    for (*n_groups = 1; mark && *at == mark; at += 1 + last, ++*n_groups) {
        if (usual != last)
            break;
        last = strspn(at + 1, TD_DIGITS);
        usual = usual ? usual : last;
    }
    bool regular =
        (last == usual && (last == 3 || (last == 4 && mark == ','))) || (usual == 2 && last == 3);
    if (regular && first > 0 && first <= usual && *text != '0' && strchr(".,' _", mark))
        return at;
    *n_groups = 1;
    return text + first;
}

char *td_stat_marks_ungroup(TdStatMarks *marks, const char *text, bool may_have_decimals,
                            uint64_t line) {
    size_t n_groups;
    const char *end = skip_groups(text, &n_groups);
    char mark = text[strspn(text, TD_DIGITS)];
    if (*end && (!strchr(".,", *end) || end[1 + strspn(end + 1, TD_DIGITS)] ||
                 (n_groups > 1 && *end == mark)))
        return g_strdup(text);
    note(marks->decimal, *end, text, line);
    if (n_groups > 1)
        note(n_groups == 2 && !*end && may_have_decimals ? marks->either : marks->grouping, mark,
             text, line);
    GString *plain = g_string_new(NULL);
    for (const char *c = text; *c; c++)
        if (c >= end || g_ascii_isdigit(*c))
            g_string_append_c(plain, *c);
    return g_string_free(plain, false);
}

void td_stat_marks_note_decimal(TdStatMarks *marks, const char *text, uint64_t line) {
    note(marks->decimal, text[strspn(text, TD_DIGITS)], text, line);
}

bool td_stat_marks_check(const TdStatMarks *marks, uint64_t *line, GError **error) {
    for (size_t mark = 0; mark < 2; mark++) {
        const TdMarkUse *decimal = &marks->decimal[mark], *either = &marks->either[mark];
        const TdMarkUse *grouping = marks->grouping[mark].line ? &marks->grouping[mark] : either;
        if (grouping->line && decimal->line) {
            *line = grouping->line;
            return td_fail(error, TD_ERROR_MALFORMED,
                           "the count %s is ambiguous, since %s on line %" PRIu64
                           " has decimals after the same mark; write it without a thousands "
                           "separator, or use the table as perf wrote it",
                           grouping->text, decimal->text, decimal->line);
        }
        if (either->line && grouping == either && !marks->decimal[!mark].line) {
            *line = either->line;
            return td_fail(error, TD_ERROR_MALFORMED,
                           "the count %s is ambiguous: it may have decimals or a thousands "
                           "separator; write it without the separator, or give the whole table",
                           either->text);
        }
    }
    return true;
}
