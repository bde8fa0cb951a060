/* Saved profiles (.tdp). docs/formats.md describes the bytes. */
#pragma once

#include "profile/parts.h"

enum {
    TD_STORE_MOST_EVENTS = 4096 /* merging keeps to it too */
};

/* Whether `path` is a regular file that begins as a saved profile does. */
bool td_store_recognises(const char *path);

/* Loads those of `parts` that the file has. Errors name the path and the cause. */
TdProfile *td_store_load(const char *path, const TdProfileParts *parts, GError **error);

/* The same from memory. Errors give the cause alone. */
TdProfile *td_store_parse(const uint8_t *data, size_t size, const TdProfileParts *parts,
                          GError **error);

/* Profiles with the same content give the same bytes, however their labels and keys are numbered.
 */
void td_store_save(const TdProfile *profile, GString *out);
