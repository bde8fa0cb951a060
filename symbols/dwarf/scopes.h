/* Which compilation unit and which inlined calls hold an address. A unit's functions are indexed
 * when an address first falls in it, and a function's inlined calls likewise. */
#pragma once

#include "symbols/dwarf/split.h"

#include <stdint.h>

/* The scopes of one kind: a file's units, a unit's functions, or a function's inlined calls. */
typedef struct TdScopes TdScopes;

typedef struct {
    Dwarf_Die die;
    TdScopes *inner;
    uint32_t from_caller; /* how far its caller lies before it among its kind, or 0 */
} TdScope;

TdScopes *td_scopes_of_units(Dwarf *dwarf);
void td_scopes_free(TdScopes *scopes);

/* These give NULL if there is none. `split` holds the entries of `unit`, unless it is NULL. */
TdScope *td_scopes_find(const TdScopes *scopes, uint64_t address);
TdScope *td_scope_function(TdScope *unit, const TdSplitUnit *split, uint64_t address);
TdScope *td_scope_innermost_call(TdScope *unit, const TdSplitUnit *split, uint64_t address);

/* The inlined call that holds this one. */
static inline TdScope *td_scope_caller(TdScope *call) {
    return call->from_caller ? call - call->from_caller : NULL;
}
