/* Small numbers for the descriptors that perf opened. The header lists most by id. The rest are
 * numbered as records show them. */
#pragma once

#include "reader/metadata/metadata.h"

typedef struct {
    const TdMetadata *metadata;
    GArray *events;   /* of uint32_t: the event of each counter */
    TdIndex unlisted; /* from an id */
    TdIndex owned;    /* from an event, and the CPU or thread that it counts on */
    TdIndex members;  /* from an event, and the counter that samples its group */
} TdCounters;

void td_counters_init(TdCounters *counters, const TdMetadata *metadata);
void td_counters_deinit(TdCounters *counters);

/* TD_NONE if the id is unknown. */
static inline uint32_t td_counter_of_id(const TdCounters *counters, uint64_t id) {
    uint32_t counter = td_index_get(&counters->metadata->counters, id);
    return G_LIKELY(counter != TD_NONE) ? counter : td_index_get(&counters->unlisted, id);
}

static inline uint32_t td_counter_event(const TdCounters *counters, uint32_t counter) {
    return g_array_index(counters->events, uint32_t, counter);
}

/* These make the counter if it is new. Past the limit, they give TD_NONE and set `error`. */
uint32_t td_counter_with_id(TdCounters *counters, uint32_t event, uint64_t id, GError **error);
uint32_t td_counter_on(TdCounters *counters, uint32_t event, int32_t owner, GError **error);
uint32_t td_counter_beside(TdCounters *counters, uint32_t event, uint32_t sampler, GError **error);
