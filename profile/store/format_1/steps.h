/* The steps of the migration. Labels keep the file's numbers. */
#pragma once

#include "profile/profile.h"
#include "profile/store/fields.h"

/* tallies.c */

void td_read_tally_1(TdProfile *profile, TdShape shape, TdFields *section);
/* `interval` is perf stat's in nanoseconds, or 0 for samples. */
void td_read_timeline_1(TdProfile *profile, uint32_t n_labels, uint64_t interval,
                        TdFields *section);

/* complete.c */

/* Works out what the format did not store. `filters` is its text for them, or NULL. */
void td_complete_format_1(TdProfile *profile, uint32_t n_labels, const char *filters);
