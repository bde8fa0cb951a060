/* What perf's own command line says about a recording. */
#pragma once

typedef enum {
    TD_TARGET_UNKNOWN,
    TD_TARGET_TASKS,
    TD_TARGET_CPUS,
} TdTarget;

/* `words` may be NULL. Sets `workload` to the words of the program that perf ran, which are the
 * last of `words`, or to NULL. */
TdTarget td_parse_command_line(char **words, char ***workload);
