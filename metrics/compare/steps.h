/* The steps that build a comparison, in their order. */
#pragma once

#include "metrics/compare/matcher.h"
#include "metrics/compare/repeats.h"

/* pairing.c: makes the compared cores with their quantities, and the notices about them. */
void td_pair_cores(TdComparison *comparison, bool merges_are_jobs);

/* changes.c: fills in the core's rows. */
void td_find_changes(TdComparedCore *core, const TdMatcher *matcher);

/* suites.c: whether the runs are of one program, by its name or else by its functions. */
bool td_runs_are_alike(const TdComparedCore *core);
