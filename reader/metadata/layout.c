#include "reader/metadata/layout.h"

#include "base/error.h"

/* Gives the next word to `field`, if the event has it. */
static uint8_t place(uint8_t *next, const TdAttr *attr, uint64_t field) {
    if (!(attr->sample_type & field))
        return 0;
    *next += sizeof(uint64_t);
    return *next - sizeof(uint64_t);
}

static void lay_out_sample(TdRecordLayout *layout, const TdAttr *attr) {
    uint8_t next = TD_RECORD_HEADER_SIZE;
    uint8_t identifier = place(&next, attr, PERF_SAMPLE_IDENTIFIER);
    layout->ip = place(&next, attr, PERF_SAMPLE_IP);
    layout->sample.tid = place(&next, attr, PERF_SAMPLE_TID);
    layout->sample.time = place(&next, attr, PERF_SAMPLE_TIME);
    layout->address = place(&next, attr, PERF_SAMPLE_ADDR);
    uint8_t id = place(&next, attr, PERF_SAMPLE_ID);
    place(&next, attr, PERF_SAMPLE_STREAM_ID);
    layout->sample.cpu = place(&next, attr, PERF_SAMPLE_CPU);
    layout->period = place(&next, attr, PERF_SAMPLE_PERIOD);
    layout->sample.id = identifier ? identifier : id;
    layout->fixed_size = next;
}

static void lay_out_trailer(TdRecordLayout *layout, const TdAttr *attr) {
    uint8_t next = sizeof(uint64_t);
    uint8_t identifier = place(&next, attr, PERF_SAMPLE_IDENTIFIER);
    layout->trailer.cpu = place(&next, attr, PERF_SAMPLE_CPU);
    place(&next, attr, PERF_SAMPLE_STREAM_ID);
    uint8_t id = place(&next, attr, PERF_SAMPLE_ID);
    layout->trailer.time = place(&next, attr, PERF_SAMPLE_TIME);
    layout->trailer.tid = place(&next, attr, PERF_SAMPLE_TID);
    layout->trailer.id = identifier ? identifier : id;
    layout->trailer_size = next - sizeof(uint64_t);
}

bool td_layouts_init(TdLayouts *layouts, const TdMetadata *metadata, GError **error) {
    *layouts = (TdLayouts){
        .metadata = metadata,
        .events = g_new0(TdRecordLayout, metadata->attrs->len),
        .swap = metadata->swap,
        .uniform = true,
    };
    const TdRecordLayout *first = layouts->events;
    for (uint32_t event = 0; event < metadata->attrs->len; event++) {
        const TdAttr *attr = td_attr(metadata, event);
        TdRecordLayout *layout = &layouts->events[event];
        lay_out_sample(layout, attr);
        if (td_attr_has(attr, TD_ATTR_SAMPLE_ID_ALL))
            lay_out_trailer(layout, attr);
        layouts->ordered |= layout->trailer.time != 0;
        layouts->uniform &= layout->sample.time == first->sample.time &&
                            layout->trailer.time == first->trailer.time;
        if (td_attr_samples(attr) && layout->sample.id != first->sample.id)
            return td_fail(error, TD_ERROR_MALFORMED,
                           "events 1 and %u keep their ids in different places, so their samples "
                           "cannot be told apart",
                           event + 1);
    }
    return true;
}

void td_layouts_deinit(TdLayouts *layouts) {
    g_clear_pointer(&layouts->events, g_free);
}

TdReadField td_read_field_of(const TdLayouts *layouts, uint32_t event, const uint8_t *sample) {
    const TdAttr *attr = td_attr(layouts->metadata, event);
    if (!(attr->sample_type & PERF_SAMPLE_READ))
        return (TdReadField){0};
    TdCursor body = td_record_body(sample, layouts->swap);
    td_take(&body, layouts->events[event].fixed_size - TD_RECORD_HEADER_SIZE, 1);
    return td_take_read_field(&body, attr->read_format);
}

uint64_t td_first_id(const TdReadField *field, bool swap) {
    return field->count && field->id ? td_load64(field->entries + field->id, swap) : 0;
}
