/* A recording's samples by the address that they hit, and the instructions that were waiting. */
#pragma once

#include "profile/code/bodies.h"
#include "profile/profile.h"

typedef struct {
    TdLocation location; /* with no binary if there is no file to read */
    uint32_t function;   /* its label */
} TdAddress;

typedef struct {
    GArray *all; /* of TdAddress */
    /* Plain sums. Keys hang from the root, and have an index into `all` for their label. */
    TdTally *tally;
} TdAddresses;

TdAddresses *td_addresses_new(const TdProfile *profile);
void td_addresses_free(TdAddresses *addresses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdAddresses, td_addresses_free)

/* Gives its key, which is one more than its index. */
uint32_t td_addresses_add(TdAddresses *addresses, TdAddress address);

/* Some of one address's samples of one series, and where they belong. */
typedef struct {
    uint32_t address; /* an index */
    uint32_t series;
    uint64_t samples;
    TdBody *body;              /* NULL if the code cannot be read */
    uint32_t sampled, charged; /* its instructions */
} TdShift;

/* TdShifts, by address, for all samples of `functions`, which is a set of labels or NULL for all.
 * Exact samples stay where they are, as all do with `raw`. */
GArray *td_shift_samples(const TdProfile *profile, const TdAddresses *addresses, TdBodies *bodies,
                         const TdIndex *functions, bool raw);

/* Whether its samples give the very instruction that caused them. */
bool td_series_is_exact(const TdProfile *profile, size_t series);
