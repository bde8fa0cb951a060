#include "reader/records/stat_records.h"

#include "base/error.h"

#include <inttypes.h>

typedef struct {
    uint64_t value, enabled, running;
} Totals;

/* One counter on one CPU or thread. */
typedef struct {
    uint32_t event;
    int32_t cpu;
    Totals reported, latest;
    bool waiting;
} Slot;

struct TdStatRecords {
    TdCounters *counters;
    bool per_cpu;
    TdIndex places; /* from a CPU and a thread's index to a small number */
    TdIndex index;  /* from that and a counter to a slot */
    GArray *slots;

    GArray *waiting; /* of uint32_t: the slots that this interval has read */
    bool ready;
    unsigned next;
    uint64_t time;
};

TdStatRecords *td_stat_records_new(TdCounters *counters, bool per_cpu) {
    TdStatRecords *stat = g_new(TdStatRecords, 1);
    *stat = (TdStatRecords){
        .counters = counters,
        .per_cpu = per_cpu,
        .slots = g_array_new(false, false, sizeof(Slot)),
        .waiting = g_array_new(false, false, sizeof(uint32_t)),
        .time = TD_NO_TIME,
    };
    return stat;
}

void td_stat_records_free(TdStatRecords *stat) {
    td_index_clear(&stat->places);
    td_index_clear(&stat->index);
    g_array_unref(stat->slots);
    g_array_unref(stat->waiting);
    g_free(stat);
}

static uint32_t number(TdIndex *index, uint64_t key) {
    if (td_index_get(index, key) == TD_NONE)
        td_index_set(index, key, index->count);
    return td_index_get(index, key);
}

bool td_stat_records_add(TdStatRecords *stat, TdCursor body, GError **error) {
    uint64_t id = td_take64(&body);
    uint32_t cpu = td_take32(&body);
    uint32_t thread = td_take32(&body);
    Totals totals = {.value = td_take64(&body)};
    totals.enabled = td_take64(&body);
    totals.running = td_take64(&body);
    uint32_t counter = td_counter_of_id(stat->counters, id);
    if (body.overrun)
        return td_fail(error, TD_ERROR_MALFORMED, "a count is shorter than its fields");
    if (counter == TD_NONE)
        return td_fail(error, TD_ERROR_MALFORMED,
                       "a count bears the id %" PRIu64 ", which belongs to no event", id);
    if (stat->slots->len == TD_MAX_COUNTER_IDS)
        return td_fail(error, TD_ERROR_LIMIT, "more counters than the limit of %u",
                       TD_MAX_COUNTER_IDS);

    uint32_t place = number(&stat->places, td_pair_key(cpu, thread));
    uint32_t at = number(&stat->index, td_pair_key(place, counter));
    if (at == stat->slots->len) {
        Slot fresh = {.event = td_counter_event(stat->counters, counter),
                      .cpu = stat->per_cpu ? (int32_t)cpu : -1};
        g_array_append_val(stat->slots, fresh);
    }
    Slot *slot = &g_array_index(stat->slots, Slot, at);
    slot->latest = totals;
    if (!slot->waiting)
        g_array_append_val(stat->waiting, at);
    slot->waiting = true;
    return true;
}

void td_stat_records_end_interval(TdStatRecords *stat, TdCursor body) {
    td_take64(&body); /* an interval, or the whole run */
    stat->time = td_take64(&body);
    stat->ready = true;
}

void td_stat_records_finish(TdStatRecords *stat, bool whole) {
    stat->ready = whole;
}

/* False if the counter did not run, unless it waited through an interval. */
static bool make_count(Slot *slot, uint64_t time, TdRecord *record) {
    Totals now = slot->latest;
    Totals before = slot->reported;
    if (now.value < before.value || now.enabled < before.enabled || now.running < before.running)
        before = (Totals){0}; /* the counter began again */
    slot->reported = now;
    slot->waiting = false;

    uint64_t value = now.value - before.value;
    uint64_t running = now.running - before.running;
    uint64_t enabled = MAX(now.enabled - before.enabled, running);
    if (running == 0 && (enabled ? time == TD_NO_TIME : value == 0))
        return false;
    *record = td_count_record(slot->event, slot->cpu, time, value, 1, running);
    if (running < enabled) {
        __uint128_t scaled = running ? (__uint128_t)value * enabled / running : 0;
        record->count.value = MIN(scaled, UINT64_MAX);
        record->count.coverage = (double)running / (double)enabled;
    }
    return true;
}

bool td_stat_records_next(TdStatRecords *stat, TdRecord *record) {
    if (!stat->ready)
        return false;
    while (stat->next < stat->waiting->len) {
        uint32_t at = g_array_index(stat->waiting, uint32_t, stat->next++);
        if (make_count(&g_array_index(stat->slots, Slot, at), stat->time, record))
            return true;
    }
    g_array_set_size(stat->waiting, 0);
    stat->next = 0;
    stat->ready = false;
    return false;
}
