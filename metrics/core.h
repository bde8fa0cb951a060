/* What the files that build a report share about one core. Not for writers. */
#pragma once

#include "metrics/groups.h"
#include "metrics/row_names.h"

/* Rows of one kind from one tally, each made when first asked for. A group is the keys of the
 * tally that make up one row. */
typedef struct {
    TdDimension by;
    bool with_callees;
    TdGroups *groups;
    TdEstimator *estimator;
    TdRow **rows;         /* by group */
    GHashTable *waits;    /* by key; NULL until parallel/waits.c needs them */
    GHashTable *accesses; /* see td_index_accesses(); NULL until needed */
} TdRowSet;

typedef struct TdCallTree TdCallTree;
typedef struct TdLanes TdLanes;

struct TdCoreState {
    TdProfile *profile;
    TdBinding *binding;
    TdRowNames *names;
    const TdParallel *parallel;
    bool raw;
    bool is_busiest;      /* of the report's cores: it gets the findings about all of them */
    TdQuality fault;      /* a bias in all rows that no interval covers; else ok */
    double *weights;      /* see td_event_weights() */
    bool counts_known;    /* of the whole run, such as its FLOPs */
    uint64_t weight;      /* of the whole */
    GPtrArray *allocated; /* blocks to free */
    uint64_t *scratch;    /* room for each event and each series */

    TdRowSet *sets[TD_N_DIMENSIONS][2]; /* without and with callees; made when first needed */
    TdRowSet *shown;                    /* NULL where the total is the only row */
    uint32_t *ranked;                   /* its groups, by falling weight */

    uint32_t broken_key; /* in the call tree; 0 until it is sought, TD_NONE if there is none */
    GHashTable *mixes;   /* by group; NULL unless they were added */
    struct {             /* memory/ makes each when it is first needed */
        bool has_accesses;
        GArray *uses, *lines;
        GHashTable *touches;
    } memory;
    TdCallTree *tree;
    TdLanes *lanes;
};

typedef struct {
    uint64_t samples, weight;
} TdVolume;

/* Makes the core's total, and no rows yet. Borrows its arguments. */
void td_core_init(TdCore *core, TdProfile *profile, TdBinding *binding, TdRowNames *names,
                  const TdParallel *parallel, bool raw);
void td_core_deinit(TdCore *core);

/* Zeroed memory that lives as long as the core. */
void *td_core_allocate(TdCoreState *state, size_t count, size_t size);

/* Both make what they give on the first call. The profile must have the tally. */
TdRowSet *td_core_row_set(TdCoreState *state, TdDimension by, bool with_callees);
TdRow *td_row_set_row(TdCoreState *state, TdRowSet *set, uint32_t group);

/* The samples and weight that this core has in `keys` and everything below them, and their counts
 * unless `counts` is NULL. Overwrites the state's `scratch`, const or not. */
TdVolume td_core_measure(const TdCoreState *state, TdTally *tally, const uint32_t *keys,
                         size_t n_keys, uint64_t *counts);
uint64_t td_core_weigh(const TdCoreState *state, const uint64_t *counts);
double td_core_share(const TdCoreState *state, uint64_t weight);

/* A row with no name yet, for `keys` of the set's tally and everything below them. */
TdRow *td_core_make_row(TdCoreState *state, TdRowSet *set, const uint32_t *keys, size_t n_keys);

/* The same in a zeroed row of the caller's, whose `counts` and `values` have room. */
void td_core_fill_row(TdCoreState *state, TdRowSet *set, const uint32_t *keys, size_t n_keys,
                      TdRow *row);

/* What a frame of the call tree is made of. */
typedef struct {
    TdRowSet *set;
    const uint32_t *keys;
    size_t count;
} TdFrameKeys;

TdFrameKeys td_frame_keys(TdCoreState *state, uint32_t frame);

/* Fills `row` straight from `counts`, which it borrows. Its values have no intervals. */
void td_core_evaluate_row(TdCoreState *state, uint64_t *counts, TdRow *row);
