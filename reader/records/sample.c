#include "reader/records/sample.h"

#include "base/error.h"
#include "reader/metadata/memory_events.h"
#include "reader/records/data_source.h"
#include "reader/records/ibs.h"

#include <inttypes.h>

#define MAX_WORDS (TD_MAX_RECORD_SIZE / sizeof(uint64_t) + 1)
/* A group loses members only as it is taken apart. Each costs memory, though the file omits it. */
#define MOST_ABSENT_MEMBERS 64
/* perf record --off-cpu appends its sums with times from here up, so that they sort last. */
#define OFF_CPU_TIME (UINT64_MAX << 32)
#define BRANCH_SIZE (3 * sizeof(uint64_t))
#define BOTH_TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)
#define MEMORY_PARTS (PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_DATA_SRC)
#define AFTER_BRANCHES (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER | MEMORY_PARTS)
#define RARE_PARTS (PERF_SAMPLE_RAW | PERF_SAMPLE_BRANCH_STACK | AFTER_BRANCHES)

/* What is to be done with one event's samples. */
typedef struct {
    TdRecordLayout layout;
    uint64_t parts;  /* the PERF_SAMPLE_* fields that must be walked */
    uint64_t period; /* of a sample that gives none */
    const TdAttr *attr;
    const TdSwitchFormat *switch_format; /* NULL unless it is sched_switch */
    uint32_t group;
    uint32_t group_size; /* 0 unless its readings are used */
    bool per_thread_readings;
    bool stack_in_branches;
    bool raw_ibs;
    TdMemoryTraits memory;
} Plan;

typedef struct {
    uint64_t id;
    uint32_t event;
    uint32_t counter;
} Member;

/* A counter reads the same members each time, so their ids need only be compared. */
typedef struct {
    Member *members;
    uint32_t count;
} Roster;

struct TdSampleDecoder {
    const TdLayouts *layouts;
    TdCounters *counters;
    Plan *plans;
    uint32_t sole_sampler; /* the event of a sample that bears no known id, or TD_NONE */
    bool swap;
    unsigned amd_model;

    GArray *rosters; /* for each counter */
    TdReading *readings;
    uint64_t swapped_regs[64];
    uint64_t swapped_chain[MAX_WORDS];
    uint64_t branch_chain[MAX_WORDS];
};

static uint32_t size_of_group(const TdEvent *events, uint32_t n_events, uint32_t first) {
    uint32_t end = first;
    while (end < n_events && events[end].group == first)
        end++;
    return end - first;
}

/* Nothing that follows the data source is of use, so the walk ends there or sooner. */
static Plan make_plan(const TdLayouts *layouts, const TdRecordingInfo *info, uint32_t event) {
    const TdEvent *events = info->events;
    const TdAttr *attr = td_attr(layouts->metadata, event);
    Plan plan = {
        .layout = layouts->events[event],
        .parts = attr->sample_type,
        .period = MAX(attr->period, 1),
        .attr = attr,
        .group = events[event].group,
        .per_thread_readings = events[event].inherit && (attr->sample_type & PERF_SAMPLE_TID),
        .stack_in_branches = attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK,
        .raw_ibs =
            events[event].memory.sources && td_has_raw_ibs(&events[event], attr, &info->machine),
        .memory = events[event].memory,
    };
    if (events[event].method == TD_METHOD_LEADER)
        plan.group_size = size_of_group(events, layouts->metadata->attrs->len, plan.group);
    if (!plan.stack_in_branches && !(plan.parts & AFTER_BRANCHES))
        plan.parts &= ~(uint64_t)PERF_SAMPLE_BRANCH_STACK;
    return plan;
}

static uint32_t find_sole_sampler(const TdMetadata *metadata) {
    uint32_t sampler = 0;
    uint32_t n_samplers = 0;
    for (uint32_t event = 0; event < metadata->attrs->len; event++)
        if (td_attr_samples(td_attr(metadata, event)) && n_samplers++ == 0)
            sampler = event;
    return n_samplers <= 1 ? sampler : TD_NONE;
}

static void clear_roster(void *roster) {
    g_free(((Roster *)roster)->members);
}

TdSampleDecoder *td_sample_decoder_new(const TdLayouts *layouts, const TdRecordingInfo *info,
                                       const TdTracepoint *tracepoints, TdCounters *counters) {
    uint32_t n_events = layouts->metadata->attrs->len;
    TdSampleDecoder *decoder = g_new(TdSampleDecoder, 1);
    decoder->layouts = layouts;
    decoder->counters = counters;
    decoder->swap = layouts->swap;
    decoder->amd_model = td_amd_model(&info->machine);
    decoder->sole_sampler = find_sole_sampler(layouts->metadata);
    decoder->rosters = g_array_new(false, true, sizeof(Roster));
    g_array_set_clear_func(decoder->rosters, clear_roster);
    decoder->readings = g_new(TdReading, n_events);
    decoder->plans = g_new(Plan, n_events);
    for (uint32_t event = 0; event < n_events; event++) {
        decoder->plans[event] = make_plan(layouts, info, event);
        if (tracepoints[event].is_switch)
            decoder->plans[event].switch_format = &tracepoints[event].switch_format;
    }
    return decoder;
}

void td_sample_decoder_free(TdSampleDecoder *decoder) {
    g_array_unref(decoder->rosters);
    g_free(decoder->readings);
    g_free(decoder->plans);
    g_free(decoder);
}

/* Where samples bear no id of their own, one in their readings still tells the group. */
static uint32_t sampler_by_reading(const TdSampleDecoder *decoder, const uint8_t *bytes) {
    const TdMetadata *metadata = decoder->layouts->metadata;
    TdReadField field = td_read_field_of(decoder->layouts, 0, bytes);
    uint32_t event = td_event_of_id(metadata, td_first_id(&field, decoder->swap));
    if (event == TD_NONE)
        return TD_NONE;
    const Plan *plan = &decoder->plans[event];
    for (uint32_t member = plan->group; member < plan->group + plan->group_size; member++)
        if (td_attr_samples(td_attr(metadata, member)))
            return member;
    return event;
}

/* The event of a sample whose id is absent or not listed. */
G_GNUC_NO_INLINE static uint32_t deduce_event(const TdSampleDecoder *decoder, const uint8_t *bytes,
                                              uint64_t id, GError **error) {
    uint32_t event = decoder->sole_sampler;
    if (event == TD_NONE)
        event = sampler_by_reading(decoder, bytes);
    if (event != TD_NONE)
        return event;
    if (decoder->plans->layout.sample.id && id == 0) /* perf made the sample up */
        return 0;
    if (id)
        g_set_error(error, TD_ERROR, TD_ERROR_MALFORMED,
                    "a sample bears the id %" PRIu64 ", which belongs to no event", id);
    else
        g_set_error(error, TD_ERROR, TD_ERROR_MALFORMED,
                    "several events sample, but the samples bear no ids to tell them apart");
    return TD_NONE;
}

G_GNUC_NO_INLINE static bool number_counter(TdSampleDecoder *decoder, uint64_t id, TdRecord *record,
                                            GError **error) {
    TdSample *sample = &record->sample;
    int32_t owner = record->cpu >= 0 ? record->cpu : record->tid;
    sample->counter = id ? td_counter_with_id(decoder->counters, sample->event, id, error)
                         : td_counter_on(decoder->counters, sample->event, owner, error);
    return sample->counter != TD_NONE;
}

/* A value whose id is absent or not listed goes by its place: the kernel reads a group in order. */
G_GNUC_NO_INLINE static bool identify_member(TdSampleDecoder *decoder, const TdSample *sample,
                                             uint32_t place, bool has_id, Member *member,
                                             GError **error) {
    const Plan *plan = &decoder->plans[sample->event];
    TdCounters *counters = decoder->counters;
    uint32_t counter = has_id ? td_counter_of_id(counters, member->id) : TD_NONE;
    if (counter == TD_NONE)
        counter = member->id
                      ? td_counter_with_id(counters, plan->group + place, member->id, error)
                      : td_counter_beside(counters, plan->group + place, sample->counter, error);
    if (counter == TD_NONE)
        return false;
    member->counter = counter;
    member->event = td_counter_event(counters, counter);
    if (member->event - plan->group >= plan->group_size)
        return td_fail(error, TD_ERROR_MALFORMED,
                       "a sample holds a value for event %u, which is not in its group",
                       member->event + 1);
    return true;
}

/* Room for `count` members that `counter` reads, with those that it read last time. */
static inline Member *members_read_by(TdSampleDecoder *decoder, uint32_t counter, uint32_t count) {
    if (G_UNLIKELY(counter >= decoder->rosters->len))
        g_array_set_size(decoder->rosters, counter + 1);
    Roster *roster = &g_array_index(decoder->rosters, Roster, counter);
    if (G_UNLIKELY(roster->count < count)) {
        roster->members = g_renew(Member, roster->members, count);
        while (roster->count < count)
            roster->members[roster->count++] = (Member){.counter = TD_NONE};
    }
    return roster->members;
}

TD_INLINE bool decode_readings(TdSampleDecoder *decoder, const Plan *plan, TdReadField field,
                               bool swap, TdSample *sample, GError **error) {
    if (plan->group_size - field.count > MOST_ABSENT_MEMBERS)
        return td_fail(error, TD_ERROR_MALFORMED,
                       "a sample holds %" PRIu64 " values for a group of %u events", field.count,
                       plan->group_size);
    Member *members = members_read_by(decoder, sample->counter, field.count);
    TdReading *readings = decoder->readings;
    /* An absent field has the value's offset, and is masked off. */
    uint64_t id_mask = field.id ? UINT64_MAX : 0, lost = 0;
    const uint8_t *entry = field.entries;
    for (size_t i = 0; i < field.count; i++, entry += field.stride) {
        uint64_t id = td_load64(entry + field.id, swap) & id_mask;
        if (G_UNLIKELY(id != members[i].id || members[i].counter == TD_NONE)) {
            members[i].id = id;
            if (!identify_member(decoder, sample, i, field.id, &members[i], error))
                return false;
        }
        lost += td_load64(entry + field.lost, swap);
        readings[i] = (TdReading){td_load64(entry, swap), members[i].event, members[i].counter};
    }
    sample->lost = field.lost ? lost : 0;
    sample->readings = decoder->readings;
    sample->n_readings = field.count;
    sample->per_thread_readings = plan->per_thread_readings;
    sample->has_running_time = (plan->attr->read_format & BOTH_TIMES) == BOTH_TIMES;
    sample->time_enabled = field.time_enabled;
    sample->time_running = field.time_running;
    return true;
}

/* In place, unless they must be turned round in `spare`. NULL if they do not fit. */
static inline const TdUnaligned64 *take_words(TdCursor *body, uint64_t count, uint64_t *spare) {
    const uint8_t *words = td_take(body, count, sizeof(uint64_t));
    if (G_LIKELY(!body->swap) || !words)
        return (const TdUnaligned64 *)words;
    for (uint64_t i = 0; i < count; i++)
        spare[i] = td_load64(words + i * sizeof(uint64_t), true);
    return spare;
}

/* Each branch is a call that has not returned. They replace the chain's user part, after its leaf.
 * A branch gives the address of the call, so one is added to pass for a return address. */
static void chain_from_branches(TdSampleDecoder *decoder, const uint8_t *branches, size_t count,
                                TdRecord *record) {
    TdSample *sample = &record->sample;
    uint64_t *chain = decoder->branch_chain;
    uint32_t length = 0;
    for (; length < sample->n_callchain && sample->callchain[length] != PERF_CONTEXT_USER; length++)
        chain[length] = sample->callchain[length];
    bool has_user_part = length < sample->n_callchain;
    if (!has_user_part && record->mode != TD_MODE_USER)
        return;
    uint64_t leaf = record->mode == TD_MODE_USER
                        ? sample->ip
                        : td_load64(branches + sizeof(uint64_t), decoder->swap);
    if (length + 1 < sample->n_callchain)
        leaf = sample->callchain[length + 1];
    chain[length++] = PERF_CONTEXT_USER;
    chain[length++] = leaf;
    for (size_t i = 0; i < count; i++)
        chain[length++] = td_load64(branches + i * BRANCH_SIZE, decoder->swap) + 1;
    sample->callchain = chain;
    sample->n_callchain = length;
}

static void decode_branches(TdSampleDecoder *decoder, const Plan *plan, TdCursor *body,
                            TdRecord *record) {
    uint64_t options = plan->attr->branch_sample_type;
    uint64_t count = td_take64(body);
    /* With no branches at hand, the kernel leaves the index out. */
    if ((options & TD_BRANCH_HW_INDEX) && (count || td_left(body)))
        td_take64(body);
    const uint8_t *branches = td_take(body, count, BRANCH_SIZE);
    if (options & TD_BRANCH_COUNTERS)
        td_take(body, count, sizeof(uint64_t));
    if (plan->stack_in_branches && count && branches)
        chain_from_branches(decoder, branches, count, record);
}

static void decode_user_regs(TdSampleDecoder *decoder, const Plan *plan, TdCursor *body,
                             TdSample *sample) {
    uint64_t abi = td_take64(body);
    if (abi == PERF_SAMPLE_REGS_ABI_NONE)
        return;
    sample->user_regs_32bit = abi == PERF_SAMPLE_REGS_ABI_32;
    sample->user_regs_mask = plan->attr->user_regs_mask;
    sample->user_regs =
        take_words(body, __builtin_popcountll(sample->user_regs_mask), decoder->swapped_regs);
}

static void decode_user_stack(TdCursor *body, TdSample *sample) {
    uint64_t size = td_take64(body);
    if (size == 0)
        return;
    sample->user_stack = td_take(body, size, 1);
    uint64_t filled = td_take64(body);
    sample->user_stack_size = MIN(size, filled);
}

/* In either byte order, the kernel keeps a structured weight's latency in the low half. */
static void decode_memory_access(const Plan *plan, const uint8_t *bytes, TdCursor *body,
                                 TdSample *sample) {
    uint64_t weight = plan->parts & PERF_SAMPLE_WEIGHT_TYPE ? td_take64(body) : 0;
    uint64_t source = plan->parts & PERF_SAMPLE_DATA_SRC ? td_take64(body) : 0;
    TdMemoryAccess access = td_decode_data_source(source, plan->memory.kind);
    if (!access.kind && sample->access.kind) /* the kernel left IBS's registers undecoded */
        return;
    if (plan->layout.address && plan->memory.addresses)
        sample->address = td_load64(bytes + plan->layout.address, body->swap);
    if (!access.kind || !plan->memory.sources) /* a weight is then no latency */
        return;
    sample->access = access;
    sample->latency =
        plan->parts & PERF_SAMPLE_WEIGHT_STRUCT ? (uint32_t)weight : MIN(weight, UINT32_MAX);
}

/* Apart, so that other samples pay one test for them all. False if they do not fit. */
G_GNUC_NO_INLINE static bool decode_rare_parts(TdSampleDecoder *decoder, const Plan *plan,
                                               const uint8_t *bytes, const uint8_t *start,
                                               TdRecord *record) {
    TdCursor body = td_record_body(bytes, decoder->swap);
    body.at = start;
    TdSample *sample = &record->sample;
    if (plan->parts & PERF_SAMPLE_RAW) {
        TdCursor raw = td_take_part(&body, td_take32(&body));
        if (plan->switch_format)
            td_decode_switch(plan->switch_format, raw, sample);
        else if (plan->raw_ibs)
            td_decode_ibs(raw, decoder->amd_model, sample);
    }
    if (plan->parts & PERF_SAMPLE_BRANCH_STACK)
        decode_branches(decoder, plan, &body, record);
    if (plan->parts & PERF_SAMPLE_REGS_USER)
        decode_user_regs(decoder, plan, &body, sample);
    if (plan->parts & PERF_SAMPLE_STACK_USER)
        decode_user_stack(&body, sample);
    if (plan->parts & MEMORY_PARTS)
        decode_memory_access(plan, bytes, &body, sample);
    return !body.overrun;
}

TD_INLINE bool decode_parts(TdSampleDecoder *decoder, const Plan *plan, const uint8_t *bytes,
                            TdCursor body, TdRecord *record, GError **error) {
    TdSample *sample = &record->sample;
    if (plan->parts & PERF_SAMPLE_READ) {
        TdReadField field = td_take_read_field(&body, plan->attr->read_format);
        if (plan->group_size && !decode_readings(decoder, plan, field, body.swap, sample, error))
            return false;
    }
    if (plan->parts & PERF_SAMPLE_CALLCHAIN) {
        uint64_t count = td_take64(&body);
        sample->callchain = take_words(&body, count, decoder->swapped_chain);
        sample->n_callchain = sample->callchain ? count : 0;
    }
    if (body.overrun ||
        ((plan->parts & RARE_PARTS) && !decode_rare_parts(decoder, plan, bytes, body.at, record)))
        return td_fail(error, TD_ERROR_MALFORMED, "a sample's fields run past its end");
    return true;
}

TD_INLINE bool decode(TdSampleDecoder *decoder, const uint8_t *bytes, bool swap, TdRecord *record,
                      GError **error) {
    size_t id_at = decoder->plans->layout.sample.id;
    uint64_t id = td_field_at(bytes, id_at, swap);
    uint32_t counter = id_at ? td_counter_of_id(decoder->counters, id) : TD_NONE;
    uint32_t event = G_LIKELY(counter != TD_NONE) ? td_counter_event(decoder->counters, counter)
                                                  : deduce_event(decoder, bytes, id, error);
    if (event == TD_NONE)
        return false;
    const Plan *plan = &decoder->plans[event];
    const TdRecordLayout *layout = &plan->layout;
    TdCursor body = td_record_body(bytes, swap);
    if (!td_take(&body, layout->fixed_size - TD_RECORD_HEADER_SIZE, 1))
        return td_fail(error, TD_ERROR_MALFORMED, "a sample is shorter than its event's fields");

    static const TdSample empty;
    record->type = TD_RECORD_SAMPLE;
    record->mode = td_cpu_mode(td_record_misc(bytes, swap));
    td_decode_common(bytes, &layout->sample, 1, swap, record);
    if (G_UNLIKELY(record->time >= OFF_CPU_TIME))
        record->time = TD_NO_TIME;
    record->sample = empty;
    record->sample.exact = td_record_misc(bytes, swap) & PERF_RECORD_MISC_EXACT_IP;
    record->sample.ip = layout->ip ? td_load64(bytes + layout->ip, swap) : 0;
    record->sample.period = layout->period ? td_load64(bytes + layout->period, swap) : plan->period;
    record->sample.event = event;
    record->sample.counter = counter;
    if (G_UNLIKELY(counter == TD_NONE) && !number_counter(decoder, id, record, error))
        return false;
    return decode_parts(decoder, plan, bytes, body, record, error);
}

/* Compiled for each byte order, so that no field is tested for it. */
bool td_decode_sample(TdSampleDecoder *decoder, const uint8_t *bytes, TdRecord *record,
                      GError **error) {
    return G_UNLIKELY(decoder->swap) ? decode(decoder, bytes, true, record, error)
                                     : decode(decoder, bytes, false, record, error);
}
