/* The tallies of samples that tell of memory. A sample has an *access* if the CPU says where the
 * data was found, and an *address* if it says which data; page faults have the second alone. */
#pragma once

#include "profile/parts.h"

/* The accesses of rows of one kind, or of the call tree's nodes. */
static inline TdShape td_accesses_shape(TdDimension by) {
    return (TdShape){3, {by, TD_BY_ACCESS, TD_BY_LATENCY}, TD_SUM_LATENCY};
}

#define TD_LOCATED_ACCESSES_SHAPE                                                                  \
    ((TdShape){4, {TD_BY_FUNCTION, TD_BY_LOCATION, TD_BY_ACCESS, TD_BY_LATENCY}, TD_SUM_LATENCY})

/* Which line waits for which data. */
#define TD_USES_SHAPE                                                                              \
    ((TdShape){4, {TD_BY_FUNCTION, TD_BY_DATA, TD_BY_SITE, TD_BY_ACCESS}, TD_SUM_LATENCY})

/* These begin with all that a filter can ask of a saved profile. */
#define TD_TOUCH TD_BY_PROCESS, TD_BY_THREAD, TD_BY_COMMAND, TD_BY_FUNCTION, TD_BY_DATA, TD_BY_SITE
#define TD_TOUCHES_SHAPE ((TdShape){6, {TD_TOUCH}, 0})
#define TD_TASK_ACCESSES_SHAPE                                                                     \
    ((TdShape){8, {TD_TOUCH, TD_BY_ACCESS, TD_BY_LATENCY}, TD_SUM_LATENCY})
/* These two add the activity. Older saved profiles lack them. */
#define TD_WAITING_TOUCHES_SHAPE ((TdShape){7, {TD_BY_ACTIVITY, TD_TOUCH}, TD_SUM_WAITS_ONLY})
#define TD_ACTIVITY_ACCESSES_SHAPE                                                                 \
    ((TdShape){7,                                                                                  \
               {TD_BY_PROCESS, TD_BY_THREAD, TD_BY_COMMAND, TD_BY_FUNCTION, TD_BY_ACTIVITY,        \
                TD_BY_ACCESS, TD_BY_LATENCY},                                                      \
               TD_SUM_LATENCY})
/* The stores and contended accesses of the most contended cache lines. */
#define TD_CONTENTION_SHAPE ((TdShape){8, {TD_TOUCH, TD_BY_ACCESS, TD_BY_BYTE}, TD_SUM_LATENCY})

/* Gives each of the parts its twin for memory. False, with nothing added, if no event tells of
 * memory. */
bool td_add_memory_parts(TdProfileParts *parts, const TdProfile *profile);

/* Whether `event`, one of the profile's, is mem-loads-aux, which Intel's Golden Cove needs before
 * mem-loads, and which measures nothing. */
bool td_event_escorts_loads(const TdProfile *profile, const TdEvent *event);
/* Whether some event samples anything but memory. */
bool td_samples_more_than_memory(const TdProfile *profile);

/* What a profile has samples of, as far as its tallies show. */
typedef struct {
    bool accesses, addresses;
} TdMemoryParts;

TdMemoryParts td_memory_parts(const TdProfile *profile);

/* Whether a profile with those has nothing to put in the tally, and so may lack it in a merge. */
bool td_would_be_empty(TdShape shape, TdMemoryParts parts);

/* After a merge, so that its memory does not grow with the number of ranks. */
void td_drop_large_memory_tallies(TdProfile *profile);

/* To a key of a tally of latencies. */
void td_add_accesses(TdTally *tally, uint32_t key, uint32_t series, uint64_t samples,
                     uint64_t latency);
