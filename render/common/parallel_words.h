/* The words and colours of work, waiting and scaling. The caller frees every `char *`. */
#pragma once

#include "metrics/compare/compare.h"
#include "metrics/findings.h"

#define TD_USEFUL_WORK "Useful work"

/* Callers that also work are paler in flame graphs, so that one sees where the runtime begins. */
#define TD_MOSTLY_WAITING "Mostly waiting"
enum {
    TD_COLOUR_MOSTLY_WAITING = 0xA98CC9
};

/* The parts of the workers' time, as nodes that a chart can stack. The first are the
 * activities, so a TdActivity is an index too. */
extern const TdQuantity td_time_parts[TD_N_SCALING_PARTS];

/* "OpenMP"; "" for useful work. */
const char *td_wait_title(TdActivity activity);
const char *td_wait_advice(TdActivity activity);

/* What the verdict is about: "Useful work" or "Whole program". */
const char *td_whole_title(const TdCore *core);
const char *td_compared_whole_title(const TdComparedCore *core);

/* "4 threads in 2 processes" */
char *td_workers_text(const TdParallel *parallel);
/* NULL if there is none. */
const char *td_caveat_text(const TdParallel *parallel);
/* NULL unless time off the CPU may be why communication efficiency is low. */
const char *td_off_cpu_text(const TdParallel *parallel);

/* These follow the row's name. */
void td_append_imbalance(GString *text, const TdFinding *finding);
void td_append_waiting(GString *text, const TdCore *core, const TdFinding *finding);
const char *td_imbalance_advice(const TdFinding *finding);

/* Whether any run after the first has a speed-up. */
bool td_any_speedup(const TdRun *runs, size_t n_runs);
bool td_any_parallel(const TdRun *runs, size_t n_runs);

/* " runs in 1.07 s against 2.09 s, a speed-up of 1.95, with 1.9 CPUs busy against 1.0". It follows
 * the later run's label. */
void td_append_elapsed(GString *text, const TdRun *first, const TdRun *run);

/* The innermost frames: "read ← load_mesh ← main". */
char *td_sleep_place(const TdSleep *sleep);
