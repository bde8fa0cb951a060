/* Findings from where samples fall inside a function. They need no top-down events. */
#pragma once

#include "metrics/findings.h"

/* Appends the most costly, up to TD_MOST_OF_A_KIND. */
void td_add_spot_findings(const TdCore *core, TdFindings *findings);
