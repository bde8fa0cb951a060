/* Functions at addresses, where nothing says when each was there. */
#pragma once

#include "symbols/ranges.h"

#include <glib.h>

typedef struct {
    uint64_t start, end;
    const char *name;
} TdClaim;

/* Sorts an array of TdClaim and makes them disjoint. An address that is claimed under two names is
 * left with neither. */
void td_claims_settle(GArray *claims);

/* The name at `address` among settled claims, or NULL. */
const char *td_claims_find(const GArray *claims, uint64_t address);
