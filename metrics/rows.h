/* The rows that a report lists. */
#pragma once

#include "metrics/core.h"

/* Chooses and ranks the core's rows. The profile must have their tally. */
void td_core_list_rows(TdCore *core, TdDimension by, bool with_callees);
