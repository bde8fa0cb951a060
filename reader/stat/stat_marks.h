/* The numbers of perf stat's table, which follow a locale that it does not name. A point or a comma
 * is the decimal mark or groups digits, and all of a table must agree on which. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t line; /* 0 if there is no such number */
    char text[32];
} TdMarkUse;

/* The first number that uses the point, and the comma, in each way. Starts zeroed. */
typedef struct {
    TdMarkUse decimal[2];
    TdMarkUse grouping[2];
    TdMarkUse either[2];
} TdStatMarks;

/* `text` without its grouping, or unchanged if it is no number. One mark before three digits groups
 * them, unless the count `may_have_decimals`. The caller frees it. */
char *td_stat_marks_ungroup(TdStatMarks *marks, const char *text, bool may_have_decimals,
                            uint64_t line);

/* For a time or a percentage, which is never grouped. */
void td_stat_marks_note_decimal(TdStatMarks *marks, const char *text, uint64_t line);

/* At the table's end. If a number could mean two things, sets `line` to its line. */
bool td_stat_marks_check(const TdStatMarks *marks, uint64_t *line, GError **error);
