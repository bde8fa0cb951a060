/* What the files that work out a core's memory figures share, and what the rest of a report calls.
 */
#pragma once

#include "metrics/core.h"
#include "metrics/findings.h"
#include "metrics/memory/memory.h"
#include "profile/memory/shapes.h"

/* accesses.c. The first two give NULL for no samples, and else what lasts as long as the core. */

/* Of keys at the last level of a tally of latencies. */
const TdMemory *td_measure_accesses(TdCoreState *state, const TdTally *tally, const uint32_t *keys,
                                    size_t n_keys);
/* Either may be NULL. Where neither is, the sum has no percentiles. */
const TdMemory *td_add_memory(TdCoreState *state, const TdMemory *a, const TdMemory *b);
/* The samples that the core has in one such key, with their latency as the weight. */
TdVolume td_access_volume(const TdCoreState *state, const TdTally *tally, uint32_t key);

/* rows.c */

/* From each group of `by` to an array of the keys with its accesses, in a tally of
 * td_accesses_shape(). With TD_BY_TOTAL for `by`, a label is its own group. */
GHashTable *td_index_accesses(TdCoreState *state, const TdTally *tally, TdDimension by);
const TdMemory *td_indexed_accesses(TdCoreState *state, const TdTally *tally, GHashTable *index,
                                    const uint32_t *groups, size_t n_groups);

/* Of some of a set's rows together, and of the whole. */
const TdMemory *td_row_set_memory(TdCoreState *state, TdRowSet *set, const uint32_t *groups,
                                  size_t n_groups);
const TdMemory *td_total_memory(TdCoreState *state);

/* uses.c */

/* The keys of a tally that agree in some dimensions. */
typedef struct {
    uint32_t labels[TD_N_DIMENSIONS]; /* TD_NONE in the others */
    TdVolume size;                    /* as td_access_volume(), in a tally of latencies */
    GArray *keys;
} TdKeyGroup;

/* An array of TdKeyGroup by falling weight, which frees their keys. They are made from `keys`, or
 * from all that have sums of this core if it is NULL. `by` has a bit for each dimension. */
GArray *td_group_keys(TdCoreState *state, TdTally *tally, const GArray *keys, uint32_t by);
#define TD_BIT(dimension) (UINT32_C(1) << (dimension))

/* All but its share and offsets. */
TdDataUse td_describe_use(TdCoreState *state, const TdTally *tally, const TdKeyGroup *group);
/* The greatest first. */
int td_compare_volumes(TdVolume a, TdVolume b);

/* findings.c */

void td_add_memory_findings(const TdCore *core, TdFindings *findings);

/* events.c */

/* The events as the model is to see them, with a dummy for each that must not weigh rows of that
 * kind. The caller frees the array, which borrows its strings. */
TdEvent *td_events_for_rows(const TdProfile *profile, TdDimension by);
void td_add_memory_notices(TdReport *report);
