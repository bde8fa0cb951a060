/* The plain sums of each sampled address. There are many, and most reports read few, so they stay
 * out of a tally until those are known. */
#pragma once

#include "profile/code/addresses.h"

typedef struct {
    GArray *addresses; /* of TdAddress; the naming stage's while messages pass */
    GArray *rows; /* the summing stage's: for each address, a cell of a tally with no estimates */
    const TdProfile *profile;
} TdAddressSums;

TdAddressSums *td_address_sums_new(const TdProfile *profile);
void td_address_sums_free(TdAddressSums *sums);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdAddressSums, td_address_sums_free)

/* Windows whose number is TD_NONE are left out. */
void td_address_sums_add(TdAddressSums *sums, const TdWindow *windows, const uint32_t *numbers,
                         size_t count);

/* Those of `functions`, which is a set of labels or NULL for all. */
TdAddresses *td_address_sums_choose(const TdAddressSums *sums, const TdIndex *functions);

/* Adds the tallies of TD_LOCATIONS_SHAPE and TD_BUILDS_SHAPE. The latter has keys alone. */
void td_address_sums_add_locations(const TdAddressSums *sums, TdProfile *profile);
