/* Finds where runs begin in counts that were appended with `2>>`, which leaves no mark. An event
 * that comes again may also have been listed twice in one run, as for two groups. */
#pragma once

#include "reader/stat/stat_line.h"

/* Its texts are interned, so equal ones are one pointer. */
typedef struct {
    const char *event;
    const char *place;  /* NULL if there is none */
    const char *cgroup; /* the same */
    const char *key;    /* all three */
    TdStatNumbers numbers;
    bool begins_run;
} TdStatLine;

/* Sets `begins_run` in the lines that do, but for the first. */
void td_mark_appended_runs(TdStatLine *lines, size_t n_lines);
