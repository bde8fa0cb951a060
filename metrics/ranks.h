/* How the recordings of a merged profile differ, and which stand out. docs/clusters.md gives the
 * rule. */
#pragma once

#include "metrics/report.h"

/* They last as long as the core. NULL unless the profile holds several recordings. */
TdRanks *td_core_make_ranks(const TdCore *core);
