#include "reader/metadata/metadata.h"

#include "base/error.h"

#define EVENT_TYPE_NAME_SIZE 64

static void clear_attr(void *attr) {
    g_free(((TdAttr *)attr)->name);
}

void td_metadata_init(TdMetadata *metadata) {
    *metadata = (TdMetadata){
        .attrs = g_array_new(false, false, sizeof(TdAttr)),
        .counter_events = g_array_new(false, false, sizeof(uint32_t)),
        .config_names = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free),
    };
    g_array_set_clear_func(metadata->attrs, clear_attr);
}

void td_metadata_deinit(TdMetadata *metadata) {
    g_array_unref(metadata->attrs);
    td_index_clear(&metadata->counters);
    g_array_unref(metadata->counter_events);
    g_hash_table_unref(metadata->config_names);
    td_spe_setup_clear(&metadata->spe);
    for (size_t i = 0; i < TD_N_FEATURES; i++)
        g_bytes_unref(metadata->features[i]);
}

/* Big-endian compilers lay bit fields out from the top of the word. */
static uint64_t take_bit_fields(TdCursor *cursor) {
    uint64_t word = td_take64(cursor);
    if (cursor->swap == (G_BYTE_ORDER == G_BIG_ENDIAN))
        return word;
    uint64_t reversed = 0;
    for (int bit = 0; bit < 64; bit++)
        reversed |= (word >> bit & 1) << (63 - bit);
    return reversed;
}

/* Fields that an older attr lacks read as zero. */
static TdAttr parse_attr(TdCursor cursor) {
    TdAttr attr = {.type = td_take32(&cursor)};
    td_take32(&cursor); /* size */
    attr.config = td_take64(&cursor);
    attr.period = td_take64(&cursor);
    attr.sample_type = td_take64(&cursor);
    attr.read_format = td_take64(&cursor);
    attr.flags = take_bit_fields(&cursor);
    td_take64(&cursor); /* wake-up and breakpoint type */
    attr.config1 = td_take64(&cursor);
    attr.config2 = td_take64(&cursor);
    attr.branch_sample_type = td_take64(&cursor);
    attr.user_regs_mask = td_take64(&cursor);
    td_take32(&cursor); /* size of the stack copy */
    attr.clock_id = (int32_t)td_take32(&cursor);
    return attr;
}

bool td_metadata_add_event(TdMetadata *metadata, TdCursor attr, TdCursor ids, GError **error) {
    uint32_t event = metadata->attrs->len;
    if (td_left(&attr) < PERF_ATTR_SIZE_VER0)
        return td_fail(error, TD_ERROR_MALFORMED,
                       "an event's attributes take %zu bytes, fewer than any perf writes",
                       td_left(&attr));
    if (event == TD_MAX_EVENTS)
        return td_fail(error, TD_ERROR_LIMIT, "more events than the limit of %u", TD_MAX_EVENTS);
    if (metadata->counter_events->len + td_left(&ids) / sizeof(uint64_t) > TD_MAX_COUNTER_IDS)
        return td_fail(error, TD_ERROR_LIMIT, "more event ids than the limit of %u",
                       TD_MAX_COUNTER_IDS);
    TdAttr parsed = parse_attr(attr);
    g_array_append_val(metadata->attrs, parsed);
    while (td_left(&ids) >= sizeof(uint64_t)) {
        td_index_set(&metadata->counters, td_take64(&ids), metadata->counter_events->len);
        g_array_append_val(metadata->counter_events, event);
    }
    return true;
}

/* In a pipe, the name is cut to its length. */
void td_metadata_add_event_types(TdMetadata *metadata, TdCursor types) {
    while (td_left(&types) > sizeof(uint64_t) &&
           g_hash_table_size(metadata->config_names) < TD_MAX_EVENTS) {
        uint64_t config = td_take64(&types);
        char *name = td_take_padded(&types, MIN(EVENT_TYPE_NAME_SIZE, td_left(&types)));
        g_hash_table_insert(metadata->config_names, g_memdup2(&config, sizeof config), name);
    }
}

bool td_feature_is_used(uint64_t feature) {
    static const TdFeature used[] = {
        TD_FEATURE_TRACING_DATA, TD_FEATURE_BUILD_ID,        TD_FEATURE_HOSTNAME,
        TD_FEATURE_OSRELEASE,    TD_FEATURE_VERSION,         TD_FEATURE_ARCH,
        TD_FEATURE_NRCPUS,       TD_FEATURE_CPUDESC,         TD_FEATURE_CPUID,
        TD_FEATURE_CMDLINE,      TD_FEATURE_EVENT_DESC,      TD_FEATURE_CPU_TOPOLOGY,
        TD_FEATURE_PMU_MAPPINGS, TD_FEATURE_GROUP_DESC,      TD_FEATURE_STAT,
        TD_FEATURE_SAMPLE_TIME,  TD_FEATURE_DIR_FORMAT,      TD_FEATURE_CLOCK_DATA,
        TD_FEATURE_PMU_CAPS,     TD_FEATURE_SIMPLEPERF_META,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(used); i++)
        if (used[i] == feature)
            return true;
    return false;
}

void td_metadata_set_feature(TdMetadata *metadata, TdFeature feature, GBytes *bytes) {
    g_bytes_unref(metadata->features[feature]);
    metadata->features[feature] = bytes;
}

TdCursor td_feature(const TdMetadata *metadata, TdFeature feature) {
    size_t size = 0;
    GBytes *bytes = metadata->features[feature];
    const void *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    return td_cursor(data, size, metadata->swap);
}

const char *td_simpleperf_property(const TdMetadata *metadata, const char *key) {
    TdCursor pairs = td_feature(metadata, TD_FEATURE_SIMPLEPERF_META);
    while (td_left(&pairs)) {
        bool found = g_str_equal(td_take_text(&pairs), key);
        const char *value = td_take_text(&pairs);
        if (found)
            return value;
    }
    return NULL;
}
