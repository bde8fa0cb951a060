#include "reader/metadata/survey.h"

#include "base/error.h"
#include "reader/metadata/header.h"
#include "reader/metadata/layout.h"

/* How far to look for the first sample, and then for a reading of every group. */
#define PROLOGUE_BYTES (64 * TD_MIB)
#define SAMPLE_BYTES (8 * TD_MIB)
#define EVENT_UPDATE_NAME 2

typedef struct {
    TdMetadata *metadata;
    TdLayouts layouts; /* set at the first sample, when the events are final */
    uint64_t budget;   /* bytes still to look at */
    uint32_t unread;   /* events that are read in groups, and were in no reading yet */
} Survey;

static bool note_attr(TdMetadata *metadata, TdCursor body, GError **error) {
    TdCursor start = body;
    td_take32(&start); /* type */
    uint32_t size = td_take32(&start);
    TdCursor attr = td_take_part(&body, size ? size : PERF_ATTR_SIZE_VER0);
    if (body.overrun)
        return td_fail(error, TD_ERROR_MALFORMED,
                       "an event's attributes are longer than their record");
    return td_metadata_add_event(metadata, attr, body, error);
}

static void note_feature(TdMetadata *metadata, TdCursor body) {
    uint64_t feature = td_take64(&body);
    /* An empty one ends the list. It bears the first number that its writer did not know. */
    if (td_feature_is_used(feature) && td_left(&body))
        td_metadata_set_feature(metadata, feature, g_bytes_new(body.at, td_left(&body)));
}

/* perf puts the data after the record, and simpleperf inside it. */
static void note_tracing_data(TdMetadata *metadata, TdInput *input, const TdRawRecord *frame) {
    if (metadata->features[TD_FEATURE_TRACING_DATA])
        return;
    TdCursor body = td_record_body(frame->bytes, metadata->swap);
    td_take32(&body); /* size */
    uint64_t end = frame->offset + td_record_size(frame->bytes, metadata->swap);
    GBytes *bytes = frame->payload_size ? td_read_table(input, end, frame->payload_size, NULL)
                                        : g_bytes_new(body.at, td_left(&body));
    td_metadata_set_feature(metadata, TD_FEATURE_TRACING_DATA, bytes);
}

static void note_event_update(TdMetadata *metadata, TdCursor body) {
    uint64_t kind = td_take64(&body);
    uint32_t event = td_event_of_id(metadata, td_take64(&body));
    if (kind != EVENT_UPDATE_NAME || event == TD_NONE)
        return;
    TdAttr *attr = td_attr(metadata, event);
    g_free(attr->name);
    attr->name = td_take_padded(&body, td_left(&body));
}

/* The threads that perf was asked to follow: -1 alone stands for any. */
static void note_thread_map(TdMetadata *metadata, TdCursor body) {
    uint64_t count = td_take64(&body);
    metadata->any_task |= count == 1 && (int32_t)td_take64(&body) == -1;
}

/* Each entry ties an id to a ring, a CPU and a thread. perf's placeholder event may follow every
 * task although the others do not. */
static void note_id_index(TdMetadata *metadata, TdCursor body) {
    for (uint64_t count = td_take64(&body); count && !body.overrun; count--) {
        uint32_t event = td_event_of_id(metadata, td_take64(&body));
        td_take64(&body); /* ring */
        int32_t cpu = (int32_t)td_take64(&body);
        int32_t tid = (int32_t)td_take64(&body);
        if (event == 0 && !td_attr_is_dummy(td_attr(metadata, event)))
            metadata->any_task |= cpu >= 0 && tid == -1;
    }
}

/* Without ids in a reading, its leader is the sampler, or the slots event before it. */
static uint32_t leader_of(const TdMetadata *metadata, uint32_t sampler, const TdReadField *field) {
    uint32_t leader = td_event_of_id(metadata, td_first_id(field, metadata->swap));
    if (leader != TD_NONE)
        return leader;
    return sampler && td_attr_is_slots(td_attr(metadata, sampler - 1)) ? sampler - 1 : sampler;
}

static void note_reading(Survey *survey, const uint8_t *sample) {
    const TdMetadata *metadata = survey->metadata;
    const TdRecordLayout *layout = td_record_layout(&survey->layouts, sample);
    uint32_t sampler = layout - survey->layouts.events;
    TdReadField field = td_read_field_of(&survey->layouts, sampler, sample);
    if (!td_attr_reads_group(td_attr(metadata, sampler)) || field.count == 0)
        return;
    TdAttr *leader = td_attr(metadata, leader_of(metadata, sampler, &field));
    if (!leader->group_size) {
        leader->group_size = field.count;
        survey->unread -= MIN(survey->unread, field.count);
    }
}

static bool note_sample(Survey *survey, const uint8_t *sample, GError **error) {
    TdMetadata *metadata = survey->metadata;
    metadata->counting = false;
    if (metadata->attrs->len == 0)
        return td_fail(error, TD_ERROR_MALFORMED, "a sample comes before any event is described");
    if (!survey->layouts.events) {
        if (!td_layouts_init(&survey->layouts, metadata, error))
            return false;
        survey->budget = SAMPLE_BYTES;
        for (uint32_t event = 0; event < metadata->attrs->len; event++)
            survey->unread += td_attr_reads_group(td_attr(metadata, event));
    }
    note_reading(survey, sample);
    if (!survey->unread || metadata->features[TD_FEATURE_GROUP_DESC])
        survey->budget = 0;
    return true;
}

static bool note_record(Survey *survey, TdInput *input, const TdRawRecord *frame, GError **error) {
    TdMetadata *metadata = survey->metadata;
    TdCursor body = td_record_body(frame->bytes, metadata->swap);
    switch (td_record_type(frame->bytes, metadata->swap)) {
    case PERF_RECORD_SAMPLE:
        return note_sample(survey, frame->bytes, error);
    case TD_PERF_ATTR:
        if (survey->layouts.events)
            return td_fail(error, TD_ERROR_UNSUPPORTED, TD_LATE_EVENT_MESSAGE);
        return note_attr(metadata, body, error);
    case TD_PERF_FEATURE:
        note_feature(metadata, body);
        break;
    case TD_PERF_TRACING_DATA:
    case TD_SIMPLEPERF_TRACING_DATA:
        note_tracing_data(metadata, input, frame);
        break;
    case TD_PERF_EVENT_TYPE:
        td_metadata_add_event_types(metadata, body);
        break;
    case TD_PERF_EVENT_UPDATE:
        note_event_update(metadata, body);
        break;
    case TD_PERF_THREAD_MAP:
        note_thread_map(metadata, body);
        break;
    case TD_PERF_ID_INDEX:
        note_id_index(metadata, body);
        break;
    case TD_PERF_AUXTRACE_INFO:
        td_spe_setup_note_info(&metadata->spe, body);
        break;
    case TD_PERF_TIME_CONV:
        td_spe_setup_note_clock(&metadata->spe, body);
        break;
    case TD_PERF_STAT:
        metadata->counting = true;
        survey->budget = 0;
        break;
    default:
        break;
    }
    return true;
}

static bool survey_section(Survey *survey, const TdRecordSpan *section, TdReadBlockPool *pool,
                           GError **error) {
    bool swap = survey->metadata->swap;
    g_autoptr(TdFramer) framer = td_framer_new(section, swap, pool);
    GError *fault = NULL;
    TdRawRecord frame;
    while (survey->budget && td_framer_next(framer, &frame, &fault)) {
        uint64_t size = td_record_size(frame.bytes, swap);
        survey->budget -= MIN(survey->budget, size);
        if (!note_record(survey, section->input, &frame, error)) {
            td_prefix_place(error, section, frame.offset);
            return false;
        }
        /* A stream keeps all that is surveyed, and trace data can be vast. */
        if (td_record_type(frame.bytes, swap) == TD_PERF_AUXTRACE)
            survey->budget = 0;
    }
    if (fault)
        g_propagate_error(error, fault);
    return !fault;
}

bool td_survey(const TdRecordSpan *sections, size_t n_sections, TdMetadata *metadata,
               TdReadBlockPool *pool, GError **error) {
    Survey survey = {.metadata = metadata, .budget = PROLOGUE_BYTES};
    metadata->counting = metadata->features[TD_FEATURE_STAT];
    bool sound = true;
    for (size_t i = 0; sound && i < n_sections; i++)
        sound = survey_section(&survey, &sections[i], pool, error);
    td_layouts_deinit(&survey.layouts);
    if (sound && metadata->attrs->len == 0)
        return td_fail(error, TD_ERROR_MALFORMED,
                       "the recording ends before it describes any event");
    return sound;
}
