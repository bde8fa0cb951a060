/* Turns a sample's addresses into numbered sites and chains of callers, and sends each only when
 * it is new. A stack seen before costs one hash and one look-up. */
#pragma once

#include "profile/load/queue.h"
#include "reader/record.h"

typedef struct TdSites TdSites;

/* Borrows both. */
TdSites *td_sites_new(TdSymbols *symbols, TdQueue *queue);
void td_sites_free(TdSites *sites);

uint32_t td_sites_leaf(TdSites *sites, TdAddressSpace *space, const TdRecord *sample);

/* TD_NONE if the sample has no call stack. Unwinds the user stack where it holds a copy. */
uint32_t td_sites_callers(TdSites *sites, TdAddressSpace *space, const TdRecord *sample);
