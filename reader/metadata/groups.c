#include "reader/metadata/groups.h"

/* Notes the size of each listed group at its leader. False if the file has no sound list. */
static bool read_group_table(const TdMetadata *metadata, uint32_t *sizes) {
    TdCursor table = td_feature(metadata, TD_FEATURE_GROUP_DESC);
    for (uint32_t count = td_take32(&table); count && !table.overrun; count--) {
        g_free(td_take_string(&table)); /* name */
        uint32_t leader = td_take32(&table);
        uint32_t size = td_take32(&table);
        if (leader < metadata->attrs->len && !table.overrun)
            sizes[leader] = size;
    }
    return !table.overrun;
}

/* perf opens a leader disabled and its members enabled, except in old system-wide recordings. */
static bool is_enabled_by(const TdAttr *leader, const TdAttr *attr) {
    return td_attr_has(leader, TD_ATTR_DISABLED) && !td_attr_has(attr, TD_ATTR_DISABLED);
}

static bool joins_read_group(const TdAttr *leader, const TdAttr *attr, bool group_samples) {
    if (!attr->period)
        return !td_attr_is_slots(attr);
    return td_attr_reads_group(attr) && (!group_samples || is_enabled_by(leader, attr));
}

/* The size of the group that `first` leads, from the attrs alone. */
static uint32_t deduce_size(const TdMetadata *metadata, uint32_t first) {
    const TdAttr *leader = td_attr(metadata, first);
    bool read = !metadata->counting && (td_attr_reads_group(leader) || td_attr_is_slots(leader));
    /* A header that names its events would list their groups too, unless it was cut short. */
    if (!read && metadata->features[TD_FEATURE_EVENT_DESC] && !metadata->truncated)
        return 1;
    bool samples = leader->period;
    uint32_t end = first + 1;
    for (; end < metadata->attrs->len; end++) {
        const TdAttr *attr = td_attr(metadata, end);
        if (attr->group_size || td_attr_is_dummy(attr) || td_attr_is_dummy(leader) ||
            !(read ? joins_read_group(leader, attr, samples) : is_enabled_by(leader, attr)))
            break;
        samples |= attr->period != 0;
    }
    return end - first;
}

/* The values make a series only if every sample of the group brings them. */
static bool is_read_as_one(const TdMetadata *metadata, uint32_t first, uint32_t size) {
    bool read = false;
    for (uint32_t event = first; event < first + size; event++) {
        const TdAttr *attr = td_attr(metadata, event);
        bool reads = size == 1 ? attr->sample_type & PERF_SAMPLE_READ : td_attr_reads_group(attr);
        if (!reads && td_attr_samples(attr))
            return false;
        read |= reads && !td_attr_is_dummy(attr);
    }
    return read;
}

void td_find_groups(const TdMetadata *metadata, TdEvent *events) {
    uint32_t n_events = metadata->attrs->len;
    g_autofree uint32_t *listed = g_new0(uint32_t, n_events);
    bool has_table = read_group_table(metadata, listed);
    for (uint32_t first = 0, size; first < n_events; first += size) {
        size = MAX(listed[first], td_attr(metadata, first)->group_size);
        if (size == 0)
            size = has_table ? 1 : deduce_size(metadata, first);
        size = MIN(size, n_events - first);
        TdMethod method = metadata->counting                      ? TD_METHOD_COUNTING
                          : is_read_as_one(metadata, first, size) ? TD_METHOD_LEADER
                                                                  : TD_METHOD_EVENTS;
        for (uint32_t event = first; event < first + size; event++) {
            events[event].group = first;
            events[event].method = method;
        }
    }
}
