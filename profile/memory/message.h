/* What ends each window's message in a recording that tells of memory. It means nothing in a window
 * that is not kept. */
#pragma once

#include "profile/load/messages.h"
#include "profile/memory/labels.h"

typedef struct {
    TdDataLocation data; /* its region is NULL without an address */
    uint64_t latency;
    TdMemoryAccess access;

    /* From naming. The labels go from TD_BY_DATA on; TD_NONE where the sample has none. */
    uint32_t labels[TD_BY_LATENCY + 1 - TD_BY_DATA];
    int32_t place_in_variable; /* or -1 */
} TdAccessMessage;

#define TD_ACCESS_LABEL(message, by) ((message)->labels[(by)-TD_BY_DATA])

static inline TdAccessMessage *td_access_of(const TdWindowMessage *window) {
    return (TdAccessMessage *)((const char *)window + window->header.size) - 1;
}
