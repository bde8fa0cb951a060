/* How far stacks that lack callers make shares with callees too low. */
#pragma once

#include "metrics/core.h"

/* Whether the row of `keys` in the call tree may lack enough of its time to mislead. */
bool td_may_lack_callees(TdCoreState *state, const TdRow *row, const GArray *keys);

/* For a report that shows the call tree, or rows made from it. */
void td_add_stack_notices(TdReport *report, const TdProfile *profile);
