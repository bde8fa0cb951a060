/* The steps that build a comparison, in their order. */
#pragma once

#include "metrics/compare/matcher.h"
#include "metrics/compare/repeats.h"

/* pairing.c: makes the compared cores with their quantities, and the notices about them. */
void td_pair_cores(TdComparison *comparison);

/* Whether two runs' cores measure time in the same unit. */
bool td_weighs_alike(const TdCore *a, const TdCore *b);

/* changes.c: fills in the core's rows. */
void td_find_changes(TdComparedCore *core, const TdMatcher *matcher);
