/* Locates a sample's addresses, and sends each chain of callers only when it is new. A stack seen
 * lately costs one hash and one look-up. */
#pragma once

#include "profile/load/queue.h"
#include "profile/load/stack_check.h"

typedef struct TdStacks TdStacks;

/* Borrows all. Without `check`, every stack passes for whole. */
TdStacks *td_stacks_new(TdSymbols *symbols, TdQueue *queue, TdStackCheck *check);
void td_stacks_free(TdStacks *stacks);

TdLocation td_stacks_leaf(TdStacks *stacks, TdAddressSpace *space, const TdRecord *sample);

/* The chain's number, or TD_NONE if the sample has no call stack. Unwinds the user stack where the
 * sample holds a copy. */
uint32_t td_stacks_callers(TdStacks *stacks, TdAddressSpace *space, const TdRecord *sample);

/* Stands for what a task counted between its last sample and a switch. The address of the sample
 * that reads it is the scheduler's, which did none of that work. */
#define TD_BEFORE_SWITCH ((TdLocation){NULL, UINT64_MAX})

/* What stands for the binary of a location that has none. */
const char *td_region_name(TdLocation location);
