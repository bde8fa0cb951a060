/* Whether a group of events can be on the counters at once. */
#pragma once

#include "metrics/engine/model.h"

typedef struct {
    TdSmt smt;
    bool watchdog; /* a cycles event that is always there */
    unsigned most; /* programmable counters, where there are fewer than the model's; else 0 */
} TdCounterLimits;

/* `group` holds TdModelEvent pointers. */
bool td_group_fits(const TdModel *model, const GPtrArray *group, const TdCounterLimits *limits);

/* perf's `P` gives a group's leader the highest precision, which ties it to counter 0 from Golden
 * Cove on, and the others the next. Reorders a group that fits so that it still does. */
void td_order_for_precision(const TdModel *model, GPtrArray *group, const TdCounterLimits *limits);
