/* Loads perf stat's counts, which belong to no function. */
#pragma once

#include "profile/profile.h"
#include "reader/reader.h"

bool td_load_counts(TdReader *reader, TdProfile *profile, GError **error);
