/* A plan as a `perf record` command. */
#pragma once

#include "record/plan.h"

typedef struct {
    const char *perf;       /* the program; NULL for "perf" */
    const char *output;     /* NULL for perf.data */
    const char *call_graph; /* perf's value, or "none"; NULL for frame pointers */
    const char *pids;       /* -p, or NULL */
    bool all_cpus;
    uint64_t period;       /* in cycles; 0 for the default */
    char *const *extra;    /* for perf; NULL-terminated, or NULL */
    char *const *workload; /* likewise */
} TdCommandOptions;

/* The words of the command, which begin "perf record -o FILE", for the caller to free. A NULL
 * `plan` gives a plain time profile. Adds to `notices` what the recording will lack. */
char **td_perf_command(const TdPlan *plan, const TdHost *host, const TdCommandOptions *options,
                       GPtrArray *notices);

/* `words` as one line for a POSIX shell, for the caller to free. */
char *td_shell_line(char *const *words);

/* The command that would have recorded level 2 on `machine`, or NULL if there is none. `model` is
 * --model, or NULL. */
char *td_suggest_command(const TdMachine *machine, const char *model);
