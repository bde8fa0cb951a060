/* What a recording says about itself, as found in its header or its first records. */
#pragma once

#include "base/index.h"
#include "reader/bytes/cursor.h"
#include "reader/format.h"
#include "reader/metadata/spe_setup.h"

/* The bits of perf_event_attr that matter here, by position. */
typedef enum {
    TD_ATTR_DISABLED = 0,
    TD_ATTR_INHERIT = 1,
    TD_ATTR_EXCLUDE_USER = 4,
    TD_ATTR_EXCLUDE_KERNEL = 5,
    TD_ATTR_FREQ = 10,
    TD_ATTR_PRECISE_LOW = 15,
    TD_ATTR_PRECISE_HIGH = 16,
    TD_ATTR_SAMPLE_ID_ALL = 18,
    TD_ATTR_USE_CLOCKID = 25,
    TD_ATTR_CONTEXT_SWITCH = 26,
} TdAttrFlag;

typedef struct {
    uint32_t type;
    uint64_t config;
    uint64_t config1;
    uint64_t config2;
    uint64_t period;
    uint64_t sample_type;
    uint64_t read_format;
    uint64_t flags;
    uint64_t branch_sample_type;
    uint64_t user_regs_mask;
    int32_t clock_id;

    char *name;          /* NULL if the file gives none */
    uint32_t group_size; /* of the group that it is known to lead, else 0 */
} TdAttr;

typedef struct {
    bool swap;
    bool truncated; /* features are cut off */
    bool counting;  /* perf stat wrote it */
    bool any_task;  /* its records show that counters were not tied to tasks */

    GArray *attrs;            /* of TdAttr */
    TdIndex counters;         /* from an id to its number, in the order of listing */
    GArray *counter_events;   /* of uint32_t: the event of each counter */
    GHashTable *config_names; /* the event types of old files: from a config to a name */
    GBytes *features[TD_N_FEATURES];
    TdSpeSetup spe;
} TdMetadata;

void td_metadata_init(TdMetadata *metadata);
void td_metadata_deinit(TdMetadata *metadata);

static inline TdAttr *td_attr(const TdMetadata *metadata, uint32_t event) {
    return &g_array_index(metadata->attrs, TdAttr, event);
}

static inline bool td_attr_has(const TdAttr *attr, TdAttrFlag flag) {
    return attr->flags >> flag & 1;
}

/* perf's placeholder, which carries mappings and counts nothing. */
static inline bool td_attr_is_dummy(const TdAttr *attr) {
    return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY;
}

/* Intel's, when it leads a group without sampling. */
static inline bool td_attr_is_slots(const TdAttr *attr) {
    return attr->type == PERF_TYPE_RAW && attr->config == 0x400 && !attr->period;
}

static inline bool td_attr_samples(const TdAttr *attr) {
    return attr->period && !td_attr_is_dummy(attr);
}

static inline bool td_attr_reads_group(const TdAttr *attr) {
    return (attr->sample_type & PERF_SAMPLE_READ) && (attr->read_format & PERF_FORMAT_GROUP);
}

/* TD_NONE if no event lists the id. */
static inline uint32_t td_event_of_id(const TdMetadata *metadata, uint64_t id) {
    uint32_t counter = td_index_get(&metadata->counters, id);
    return counter == TD_NONE ? TD_NONE
                              : g_array_index(metadata->counter_events, uint32_t, counter);
}

/* Appends an event from a perf_event_attr of any size, and its ids. */
bool td_metadata_add_event(TdMetadata *metadata, TdCursor attr, TdCursor ids, GError **error);

/* Adds the entries of an old file's table of event types. */
void td_metadata_add_event_types(TdMetadata *metadata, TdCursor types);

/* Whether anything reads this feature. */
bool td_feature_is_used(uint64_t feature);

/* Takes `bytes`. */
void td_metadata_set_feature(TdMetadata *metadata, TdFeature feature, GBytes *bytes);

/* Empty if the file lacks the feature. */
TdCursor td_feature(const TdMetadata *metadata, TdFeature feature);

/* The value of one of simpleperf's properties, or NULL. */
const char *td_simpleperf_property(const TdMetadata *metadata, const char *key);
