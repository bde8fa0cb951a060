/* What limits a report, with the effect and the remedy. docs/troubleshooting.md has each code. */
#pragma once

#include "metrics/report.h"

/* About how the recording went: what is missing from it, and what was left out of ratios. Also sets
 * the report's `excluded_share`. */
void td_add_recording_notices(TdReport *report, const TdProfile *profile,
                              const TdEventState *states);

/* About the rows: names that are missing, blending, and impossible values. */
void td_add_row_notices(TdReport *report, const TdProfile *profile);

/* Whether some samples land after the instruction that they are due to. */
bool td_has_inexact_samples(const TdProfile *profile);

void td_add_code_notices(TdReport *report, const TdProfile *profile);
