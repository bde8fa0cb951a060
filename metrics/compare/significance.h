/* Measures and tests changes. Rows, frames and functions all get this one test. */
#pragma once

#include "metrics/compare/repeats.h"

/* Gives the rows of one core of one report, under keys that are equal where rows match. `run` is
 * the run that the report is, or is a repeat of. */
typedef GHashTable *TdKeyRows(const TdCore *core, TdProfile *profile, size_t run, void *data);

/* The rows of each run, and of each of its repeats, by key. */
typedef struct TdLineUp TdLineUp;

/* With `widens`, testing also widens the rows' own intervals to the spread of repeats. It writes
 * to the rows that TdKeyRows gave as const, and may be done to a row only once. */
TdLineUp *td_line_up_new(const TdComparedCore *core, TdKeyRows *key_rows, void *data, bool widens);
void td_line_up_free(TdLineUp *line_up);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdLineUp, td_line_up_free)

/* What TdKeyRows gave for the whole of a run. */
GHashTable *td_line_up_rows(const TdLineUp *line_up, size_t run);

/* Stands for the whole program's useful work. */
#define TD_USEFUL_KEY GSIZE_TO_POINTER(SIZE_MAX)

/* Fills in a row for each key, and tests them as one family. A NULL key is the whole program's. The
 * caller frees each row's `cells`. */
void td_line_up_test(const TdLineUp *line_up, void *const *keys, size_t n_keys,
                     TdComparedRow *rows);

/* As a fraction of the longer time: a smaller change is never significant. */
double td_least_time_change(const TdRun *a, const TdRun *b);
