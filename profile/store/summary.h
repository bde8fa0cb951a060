/* The section of a saved profile that holds all but its tallies. */
#pragma once

#include "profile/profile.h"
#include "profile/store/records.h"

void td_summary_save(const TdProfile *profile, TdTexts *texts, GString *section);

/* NULL only after a fault. */
TdProfile *td_summary_load(const TdTexts *texts, TdFields *section);

/* For any format: whether the events' groups and runs are in order. A fault goes to `section`. */
bool td_check_events(const TdEvent *events, size_t n_events, TdFields *section);
