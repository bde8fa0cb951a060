/* A plan as a `perf record` command. */
#pragma once

#include "record/memory.h"
#include "record/periods.h"

typedef enum {
    TD_COUNT_BEST, /* the kernel too, where that is allowed and sound */
    TD_COUNT_USER,
    TD_COUNT_ALL,
} TdScopeChoice;

typedef struct {
    const char *perf;       /* the program; NULL for "perf" */
    const char *output;     /* NULL for perf.data */
    const char *call_graph; /* perf's value, or "none"; NULL for frame pointers */
    const char *pids;       /* -p, or NULL */
    bool all_cpus;
    bool maps_build_ids;
    bool off_cpu;
    uint64_t period; /* in cycles; 0 for the default */
    TdCosts costs;   /* of recording on the machine, as far as they are known */
    TdScopeChoice scope;
    const TdMemoryPlan *memory; /* or NULL */
    unsigned least_latency;     /* of its loads, in cycles */
    char *const *extra;         /* for perf; NULL-terminated, or NULL */
    char *const *workload;      /* likewise */
} TdCommandOptions;

static inline const char *td_perf_program(const TdCommandOptions *options) {
    return options->perf ? options->perf : "perf";
}

/* Whether one of the extra words for perf matches the regular expression. */
bool td_passes_option(const TdCommandOptions *options, const char *pattern);

/* The value of the last --call-graph among the extra words, which perf would obey; else NULL. */
const char *td_passed_call_graph(const TdCommandOptions *options);

/* The bytes of stack that each sample copies; 0 unless the call graph is DWARF's. */
uint64_t td_stack_copy_size(const TdCommandOptions *options);

/* The words of the command, which begin "perf record -o FILE", for the caller to free. A NULL
 * `plan` gives a plain time profile. Adds to `notices` what the recording will lack. */
char **td_perf_command(const TdPlan *plan, const TdHost *host, const TdCommandOptions *options,
                       GPtrArray *notices);

/* Whether the plan's groups leave the kernel out. */
bool td_counts_user_only(const TdPlan *plan, const TdHost *host, const TdCommandOptions *options);

/* `words` as one line for a POSIX shell, for the caller to free. */
char *td_shell_line(char *const *words);
