/* What format 1 stored differently. */
#pragma once

#include "profile/profile.h"
#include "profile/tally/sums.h"

TdStoredCells td_format_1_cells(const TdProfile *profile);

/* Fills in what the format did not store. The labels and functions must have been read. */
void td_format_1_complete(TdProfile *profile);
