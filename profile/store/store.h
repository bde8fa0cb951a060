/* Saved profiles (.tdp). docs/formats.md describes the bytes. */
#pragma once

#include "profile/profile.h"

/* Whether `path` is a regular file that begins as a saved profile does. */
bool td_store_recognises(const char *path);

/* Loads those of `parts` that the file has. Errors name the path and the cause. */
TdProfile *td_store_load(const char *path, const TdProfileParts *parts, GError **error);

void td_store_save(const TdProfile *profile, GString *out);
