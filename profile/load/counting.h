/* Loads perf stat's counts, which belong to no function. */
#pragma once

#include "profile/load/load.h"
#include "reader/reader.h"

bool td_load_counts(TdReader *reader, const TdLoadOptions *options, TdProfile *profile,
                    GError **error);
