/* One row of perf stat's default table:
 *
 *     [time] [place [CPUs]] value [unit] event [cgroup] [# metric] [( +- variance% )] [(percent%)]
 *
 * Pasting often loses the columns' widths, so fields are found by their shape. */
#pragma once

#include "reader/stat/stat_line.h"

typedef enum {
    TD_ROW_TEXT,    /* not perf's */
    TD_ROW_NOTHING, /* blank, or perf's and without a count */
    TD_ROW_METRIC,  /* goes on from the row above, whose percentage it may bear */
    TD_ROW_PLAIN,   /* a number and a name, as any program might print */
    TD_ROW_ALIGNED, /* the same, in columns */
    TD_ROW_CERTAIN, /* with an event's name or a comment such as only perf prints */
    TD_ROW_DAMAGED, /* the same, but its value is no number */
} TdStatRowKind;

/* Takes a plain line without its margin. The value keeps its grouping. */
TdStatRowKind td_stat_row_split(const char *line, TdStatFields *fields);

/* Where a row of `perf stat -I` begins, which may be after the program's own output; or NULL. */
const char *td_stat_row_find_time(const char *line);
