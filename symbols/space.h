/* What one process, or the kernel, has mapped at the present point of the recording. */
#pragma once

#include "symbols/ranges.h"
#include "symbols/symbols.h"

#define TD_PAGE_MARKS 8192

/* The values of the ranges are binaries. */
struct TdAddressSpace {
    /* Code that cannot have been unloaded, so that anonymous memory over it is a copy of it. */
    TdRanges *lasting;
    TdRanges *ordinary;
    TdRanges *compiled; /* a jitdump's functions, which count where the memory is anonymous */
    TdBinary *jit;      /* names all its anonymous memory, inherited or not; NULL if it has none */
    uint64_t began;     /* the time of the fork or exec, or 0 */
    TdBinary *program;  /* the first file mapped since exec, unless that is a library */
    bool has_files;
    TdRange recent; /* addresses around the last located, which lie in the same binary; or empty */

    /* Callers cache by version, so it changes only when something cached may have become wrong. */
    uint64_t version;
    bool owns_version;                    /* no other space has had it */
    uint64_t located[TD_PAGE_MARKS / 64]; /* a bit for each page located under it, wrapping round */
    uint64_t *last_version;               /* of all spaces */
};

TdAddressSpace *td_address_space_new(uint64_t *last_version);
void td_address_space_free(TdAddressSpace *space);

void td_address_space_reset(TdAddressSpace *space);
void td_address_space_inherit(TdAddressSpace *space, TdAddressSpace *parent);

void td_address_space_map(TdAddressSpace *space, const TdRange *range);
void td_address_space_map_file(TdAddressSpace *space, const TdRange *range);
void td_address_space_set_jit(TdAddressSpace *space, TdBinary *jit);
void td_address_space_map_anonymous(TdAddressSpace *space, const TdRange *range);
void td_address_space_map_compiled(TdAddressSpace *space, const TdRange *range);
