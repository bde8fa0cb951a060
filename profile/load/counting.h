/* Loads perf stat's counts, which belong to no function. */
#pragma once

#include "profile/profile.h"
#include "reader/reader.h"

/* Fills the profile's source, and adds one for each further run in the file. */
bool td_load_counts(TdReader *reader, TdProfile *profile, GError **error);
