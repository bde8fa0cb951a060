#include "reader/spe/merger.h"

#include "reader/metadata/memory_events.h"
#include "reader/spe/sources.h"
#include "reader/spe/threads.h"

/* When a record without a time is due, and when an empty ring is. */
#define AT_ONCE 0
#define AT_THE_END (UINT64_MAX - 1)
#define NEVER UINT64_MAX

/* A ring's next record, and what is needed to make a sample of it. */
typedef struct {
    uint64_t due;
    TdSpeRecord record;
    uint64_t time;    /* of the last record that had one, or TD_NO_TIME */
    uint64_t end;     /* of the record, in the ring */
    uint64_t written; /* how far the kernel has said that the ring is filled */
    const TdSpeSource *sources;
    uint32_t event, counter;
} RingHead;

struct TdSpeMerger {
    TdTraceRings *rings;
    TdDecoder *decoder;
    const TdMetadata *metadata;
    TdRecordingInfo *info;
    TdSpeThreads threads;
    bool timed; /* timestamps can be set against the other records' times */

    RingHead *heads;
    uint32_t n_rings;
    /* A tournament tree: node 1 holds the ring that is due first, and the last half are leaves. */
    uint32_t *winners;

    bool started, others_ended;
    const TdRecord *other; /* the decoder's next, or NULL */
    uint64_t full_buffers;
    TdRecord sample;
};

/* TD_NONE if the recording has no such event, and then its trace means nothing. */
static uint32_t event_on(const TdSpeMerger *merger, int32_t cpu) {
    const TdSpeSetup *setup = &merger->metadata->spe;
    uint32_t pmu_type = td_index_get(&setup->pmu_types, (uint32_t)cpu);
    uint32_t found = TD_NONE;
    const TdEvent *events = merger->info->events;
    for (uint32_t event = 0; event < merger->info->n_events; event++)
        if (td_event_is_spe(&events[event]) && events[event].memory.sources &&
            (found == TD_NONE || td_attr(merger->metadata, event)->type == pmu_type))
            found = event;
    return found;
}

/* A thread's ring may hold records of any CPU, so it goes by the header, which names the first. */
static const TdSpeSource *sources_on(const TdSpeMerger *merger, int32_t cpu) {
    const TdIndex *parts = &merger->metadata->spe.parts;
    const char *cpuid = merger->info->machine.cpuid;
    uint32_t part = td_index_get(parts, (uint32_t)cpu);
    if (part != TD_NONE)
        return td_spe_sources(part);
    return cpuid ? td_spe_sources(td_arm_part(g_ascii_strtoull(cpuid, NULL, 16))) : NULL;
}

static bool any_has(const TdMetadata *metadata, TdAttrFlag flag) {
    for (uint32_t event = 0; event < metadata->attrs->len; event++)
        if (td_attr_has(td_attr(metadata, event), flag))
            return true;
    return false;
}

TdSpeMerger *td_spe_merger_new(TdTraceRings *rings, TdDecoder *decoder, const TdLayouts *layouts,
                               TdRecordingInfo *info) {
    const TdMetadata *metadata = layouts->metadata;
    TdSpeMerger *merger = g_new(TdSpeMerger, 1);
    *merger = (TdSpeMerger){
        .rings = rings,
        .decoder = decoder,
        .metadata = metadata,
        .info = info,
        /* The conversion is to perf's own clock, even where -k chose another. */
        .timed = metadata->spe.clock.multiplier && layouts->ordered &&
                 !any_has(metadata, TD_ATTR_USE_CLOCKID),
        .n_rings = td_trace_rings_count(rings),
    };
    merger->heads = g_new0(RingHead, merger->n_rings);
    merger->winners = g_new0(uint32_t, 2 * (size_t)merger->n_rings);
    td_spe_threads_init(&merger->threads, rings, any_has(metadata, TD_ATTR_CONTEXT_SWITCH));
    return merger;
}

void td_spe_merger_free(TdSpeMerger *merger) {
    td_spe_threads_deinit(&merger->threads);
    td_trace_rings_free(merger->rings);
    g_free(merger->heads);
    g_free(merger->winners);
    g_free(merger);
}

static void play(TdSpeMerger *merger, size_t node) {
    uint32_t left = merger->winners[2 * node];
    uint32_t right = merger->winners[2 * node + 1];
    merger->winners[node] = merger->heads[right].due < merger->heads[left].due ? right : left;
}

static void replay(TdSpeMerger *merger, uint32_t ring) {
    for (size_t node = (merger->n_rings + ring) / 2; node; node /= 2)
        play(merger, node);
}

/* Without a time, a record's place is where the kernel says that it has been written. */
static uint64_t due_time(const RingHead *head) {
    if (head->time != TD_NO_TIME)
        return head->time;
    return head->end <= head->written ? AT_ONCE : AT_THE_END;
}

static bool advance(TdSpeMerger *merger, uint32_t ring, GError **error) {
    RingHead *head = &merger->heads[ring];
    GError *fault = NULL;
    bool more = td_trace_ring_next(merger->rings, ring, &head->record, &head->end, &fault);
    if (more && merger->timed && head->record.has_ticks)
        head->time = td_convert_time(&merger->metadata->spe.clock, head->record.ticks);
    head->due = more ? due_time(head) : NEVER;
    if (fault)
        g_propagate_error(error, fault);
    return !fault;
}

static bool start(TdSpeMerger *merger, GError **error) {
    TdCounters *counters = td_decoder_counters(merger->decoder);
    merger->started = true;
    for (uint32_t ring = 0; ring < merger->n_rings; ring++) {
        TdRingOwner owner = td_trace_ring_owner(merger->rings, ring);
        RingHead *head = &merger->heads[ring];
        *head = (RingHead){.due = NEVER, .time = TD_NO_TIME, .event = event_on(merger, owner.cpu)};
        merger->winners[merger->n_rings + ring] = ring;
        if (head->event == TD_NONE)
            continue;
        head->sources = sources_on(merger, owner.cpu);
        head->counter =
            td_counter_on(counters, head->event, owner.cpu < 0 ? owner.tid : owner.cpu, error);
        if (head->counter == TD_NONE || !advance(merger, ring, error))
            return false;
    }
    for (size_t node = merger->n_rings; node-- > 1;)
        play(merger, node);
    return true;
}

/* As in perf, a sample counts 1: the kernel rounds the interval, and filters drop most records. */
static void make_sample(TdSpeMerger *merger, uint32_t ring) {
    const RingHead *head = &merger->heads[ring];
    const TdSpeRecord *from = &head->record;
    TdRecord *record = &merger->sample;
    *record = (TdRecord){
        .type = TD_RECORD_SAMPLE,
        .mode = from->pc >> 63 ? TD_MODE_KERNEL : TD_MODE_USER,
        .cpu = td_trace_ring_owner(merger->rings, ring).cpu,
        .time = head->time,
        .sample = {.ip = from->pc,
                   .exact = true,
                   .period = 1,
                   .event = head->event,
                   .counter = head->counter},
    };
    td_spe_threads_identify(&merger->threads, ring, from, record);
    if (from->is_access) {
        record->sample.address = from->address;
        record->sample.latency = from->latency;
        record->sample.access = td_spe_access(from, head->sources);
    }
}

static void note_written(TdSpeMerger *merger, const TdRecord *record) {
    merger->full_buffers += (record->trace.flags & PERF_AUX_FLAG_TRUNCATED) != 0;
    merger->info->trace_collisions += (record->trace.flags & PERF_AUX_FLAG_COLLISION) != 0;
    uint32_t ring = td_trace_ring_of(merger->rings, record->cpu, record->tid);
    if (ring == TD_NONE || merger->heads[ring].due != AT_THE_END)
        return;
    RingHead *head = &merger->heads[ring];
    head->written = record->trace.end;
    head->due = due_time(head);
    replay(merger, ring);
}

static bool sample_is_due(const TdSpeMerger *merger) {
    uint64_t due = merger->n_rings ? merger->heads[merger->winners[1]].due : NEVER;
    if (!merger->other)
        return due != NEVER;
    return due == AT_ONCE || (merger->other->time != TD_NO_TIME && due < merger->other->time);
}

static bool fetch_other(TdSpeMerger *merger, GError **error) {
    if (merger->other || merger->others_ended)
        return true;
    GError *fault = NULL;
    merger->other = td_decoder_next(merger->decoder, &fault);
    merger->others_ended = !merger->other;
    if (fault)
        g_propagate_error(error, fault);
    return !fault;
}

/* A buffer that fills may also cut its last record, and that is one gap. */
static void finish(TdSpeMerger *merger) {
    merger->info->trace_gaps = MAX(merger->full_buffers, td_trace_rings_damage(merger->rings));
    merger->info->guessed_threads = merger->threads.guesses;
}

const TdRecord *td_spe_merger_next(TdSpeMerger *merger, GError **error) {
    if (!merger->started && !start(merger, error))
        return NULL;
    while (fetch_other(merger, error)) {
        if (sample_is_due(merger)) {
            uint32_t ring = merger->winners[1];
            make_sample(merger, ring);
            if (!advance(merger, ring, error))
                return NULL;
            replay(merger, ring);
            return &merger->sample;
        }
        const TdRecord *record = g_steal_pointer(&merger->other);
        if (!record) {
            finish(merger);
            break;
        }
        td_spe_threads_observe(&merger->threads, record);
        if (record->type != TD_RECORD_TRACE)
            return record;
        note_written(merger, record);
    }
    return NULL;
}
