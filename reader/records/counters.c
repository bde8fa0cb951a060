#include "reader/records/counters.h"

#include "base/error.h"

void td_counters_init(TdCounters *counters, const TdMetadata *metadata) {
    *counters =
        (TdCounters){.metadata = metadata, .events = g_array_copy(metadata->counter_events)};
}

void td_counters_deinit(TdCounters *counters) {
    g_array_unref(counters->events);
    td_index_clear(&counters->unlisted);
    td_index_clear(&counters->owned);
    td_index_clear(&counters->members);
}

static uint32_t find_or_make(TdCounters *counters, TdIndex *index, uint64_t key, uint32_t event,
                             GError **error) {
    uint32_t counter = td_index_get(index, key);
    if (counter != TD_NONE)
        return counter;
    counter = counters->events->len;
    if (counter >= TD_MAX_COUNTER_IDS) {
        g_set_error(error, TD_ERROR, TD_ERROR_LIMIT, "more counters than the limit of %u",
                    TD_MAX_COUNTER_IDS);
        return TD_NONE;
    }
    g_array_append_val(counters->events, event);
    td_index_set(index, key, counter);
    return counter;
}

uint32_t td_counter_with_id(TdCounters *counters, uint32_t event, uint64_t id, GError **error) {
    return find_or_make(counters, &counters->unlisted, id, event, error);
}

uint32_t td_counter_on(TdCounters *counters, uint32_t event, int32_t owner, GError **error) {
    return find_or_make(counters, &counters->owned, td_pair_key(event, owner), event, error);
}

uint32_t td_counter_beside(TdCounters *counters, uint32_t event, uint32_t sampler, GError **error) {
    if (td_counter_event(counters, sampler) == event)
        return sampler;
    return find_or_make(counters, &counters->members, td_pair_key(event, sampler), event, error);
}
