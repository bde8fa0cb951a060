/* What perf's own command line says about a recording. */
#pragma once

typedef enum {
    TD_TARGET_UNKNOWN,
    TD_TARGET_COMMAND,   /* the one that perf started */
    TD_TARGET_TASKS,     /* -p, -t, -u */
    TD_TARGET_CPUS,      /* -a */
    TD_TARGET_SOME_CPUS, /* -C */
} TdTarget;

/* `words` may be NULL. Sets `workload` to the words of the program that perf ran, which are the
 * last of `words`, or to NULL. */
TdTarget td_parse_command_line(char **words, char ***workload);
