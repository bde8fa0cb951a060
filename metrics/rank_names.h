/* What the file names of merged recordings tell. They may hold a host's name. */
#pragma once

#include "profile/profile.h"

/* A name that is fit to publish, for the caller to free. `place` is the recording's among those
 * merged, by name, from 0. */
char *td_public_name(const char *file_name, size_t place);

/* Whether it holds one recording, or only those of distinct ranks. */
bool td_is_one_job(const TdProfile *profile);
