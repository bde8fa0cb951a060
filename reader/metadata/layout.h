/* Where the fields of each event's records stand. It is read-only, so threads share it. */
#pragma once

#include "reader/metadata/metadata.h"

/* Offsets in bytes. Each is 0 where the field is absent. */
typedef struct {
    uint8_t id, tid, time, cpu;
} TdCommonFields;

typedef struct {
    TdCommonFields sample; /* from the record's start */
    uint8_t ip, address, period;
    uint8_t fixed_size; /* where a sample's parts of varying size begin */

    TdCommonFields trailer; /* of the kernel's other records, back from their end */
    uint8_t trailer_size;
} TdRecordLayout;

typedef struct {
    const TdMetadata *metadata;
    TdRecordLayout *events;
    bool swap;
    bool ordered; /* mappings have times as samples do, so that sorting makes sense */
    bool uniform; /* the time stands in the same place for every event */
} TdLayouts;

/* There must be at least one event. */
bool td_layouts_init(TdLayouts *layouts, const TdMetadata *metadata, GError **error);
void td_layouts_deinit(TdLayouts *layouts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TdLayouts, td_layouts_deinit)

/* A field of a kernel record, by the offsets above. 0 if it is absent or does not fit. */
static inline uint64_t td_common_field(const uint8_t *record, size_t in_sample, size_t in_trailer,
                                       bool swap) {
    size_t size = td_record_size(record, swap);
    size_t at = td_record_type(record, swap) == PERF_RECORD_SAMPLE ? in_sample : size - in_trailer;
    bool fits = at >= TD_RECORD_HEADER_SIZE && at <= size - sizeof(uint64_t);
    return fits ? td_load64(record + at, swap) : 0;
}

/* The id that a kernel record bears, or 0. */
static inline uint64_t td_record_id(const TdLayouts *layouts, const uint8_t *record) {
    const TdRecordLayout *any = layouts->events;
    return td_common_field(record, any->sample.id, any->trailer.id, layouts->swap);
}

/* The records that perf makes up bear no known id, and get the first event's layout. */
static inline const TdRecordLayout *td_record_layout(const TdLayouts *layouts,
                                                     const uint8_t *record) {
    uint32_t event = td_event_of_id(layouts->metadata, td_record_id(layouts, record));
    return &layouts->events[event == TD_NONE ? 0 : event];
}

/* The time by which a record is sorted; 0 for one that is due at once. */
static inline uint64_t td_sort_time(const TdLayouts *layouts, const uint8_t *record) {
    if (!layouts->ordered || td_record_type(record, layouts->swap) >= TD_PERF_ATTR)
        return 0;
    const TdRecordLayout *layout =
        layouts->uniform ? layouts->events : td_record_layout(layouts, record);
    uint64_t time =
        td_common_field(record, layout->sample.time, layout->trailer.time, layouts->swap);
    return time == UINT64_MAX ? 0 : time;
}

/* A sample's counter values. Each entry is a value and, by `read_format`, an id and a loss. */
typedef struct {
    const uint8_t *entries;
    uint64_t count;
    size_t stride;
    size_t id, lost; /* offsets within an entry, or 0 */
    uint64_t time_enabled, time_running;
} TdReadField;

/* The count is 0 if the field does not fit. */
static inline TdReadField td_take_read_field(TdCursor *cursor, uint64_t format) {
    TdReadField field = {.entries = cursor->at, .count = 1, .stride = sizeof(uint64_t)};
    bool group = format & PERF_FORMAT_GROUP;
    uint64_t first_word = td_take64(cursor);
    if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
        field.time_enabled = td_take64(cursor);
    if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
        field.time_running = td_take64(cursor);
    if (!group) /* the times stand inside the only entry */
        field.stride = cursor->at - field.entries;
    if (format & PERF_FORMAT_ID) {
        field.id = field.stride;
        field.stride += sizeof(uint64_t);
    }
    if (format & TD_READ_LOST) {
        field.lost = field.stride;
        field.stride += sizeof(uint64_t);
    }
    if (group)
        field.count = first_word;
    else
        cursor->at = field.entries;
    field.entries = td_take(cursor, field.count, field.stride);
    if (cursor->overrun)
        field.count = 0;
    return field;
}

/* The counter values of a sample of `event`, whose count is 0 if it has none. */
TdReadField td_read_field_of(const TdLayouts *layouts, uint32_t event, const uint8_t *sample);

/* The id of the first of them, or 0. */
uint64_t td_first_id(const TdReadField *field, bool swap);
