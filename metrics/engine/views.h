/* Chooses the groups that a formula reads, and copies the formula into the binding's program.
 *
 * A formula whose events all lie in one group reads that group alone, since those counts cover the
 * same time. Any other reads each event from a group that has it (its "home"), divided by that
 * group's share of the time. Where several groups would do, nodes prefer those with the most events
 * of level 1, which keeps level 1 consistent with itself; groups that are equally good are summed.
 * A view is one such choice of groups. */
#pragma once

#include "metrics/engine/grouping.h"
#include "metrics/engine/resolve.h"

typedef struct TdViews TdViews;

/* For the groups of `scope`. Borrows its arguments, and resolves every quantity. */
TdViews *td_views_new(TdGrouping *grouping, unsigned scope, TdNameResolver *resolver);
void td_views_free(TdViews *views);

/* The step of the groups' program that gives `quantity`, or TD_NONE if its events are missing or
 * come from runs that nothing relates. `untied` is set if it takes counts from different groups at
 * face value, which is wrong if the groups took turns on the counters. */
uint32_t td_views_compile(TdViews *views, size_t quantity, bool *untied);
