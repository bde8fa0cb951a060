/* Loads a recording's samples. This thread reads and locates, another sums, and either names. */
#pragma once

#include "profile/load/load.h"
#include "reader/reader.h"

bool td_load_samples(TdReader *reader, const char *path, const TdLoadOptions *options,
                     const TdFilter *filter, TdProfile *profile, GError **error);
