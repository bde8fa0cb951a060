/* Which compilation unit and which inlined calls hold an address. A unit's functions are indexed
 * when an address first falls in it, and a function's inlined calls likewise. */
#pragma once

#include "symbols/ranges.h"

#include <elfutils/libdw.h>
#include <stdbool.h>

typedef struct TdScopes TdScopes;

typedef struct TdScope {
    Dwarf_Die die;
    struct TdScope *caller; /* for an inlined call; NULL if the function itself made it */
    TdRanges *inner;
    int searches; /* how many have been made for its inner scopes */
} TdScope;

TdScopes *td_scopes_new(Dwarf *dwarf);
void td_scopes_free(TdScopes *scopes);

/* These give NULL if there is none. */
TdScope *td_scopes_unit(const TdScopes *scopes, uint64_t address);
const TdScope *td_scopes_innermost_call(TdScopes *scopes, TdScope *unit, uint64_t address);

/* NULL if the attribute is absent, here and where the entry refers to. */
const char *td_die_string(Dwarf_Die *die, unsigned attribute);
