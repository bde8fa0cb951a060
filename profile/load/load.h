/* From a recording to a profile, in one pass. */
#pragma once

#include "profile/load/filter.h"
#include "profile/parts.h"

typedef struct {
    TdProfileParts parts;
    bool inlined;            /* inlined functions count as functions */
    TdFilters filters;       /* borrows its lists */
    TdSymbolOptions symbols; /* the recording fills in what it knows */

    /* Called now and then, if set. `total` is 0 for a stream. */
    void (*progress)(const char *path, uint64_t done, uint64_t total);
} TdLoadOptions;

TdProfile *td_profile_load(const char *path, const TdLoadOptions *options, GError **error);
