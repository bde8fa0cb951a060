#include "profile/memory/shapes.h"

#include "profile/tally/sums.h"

enum {
    MOST_MERGED_KEYS = 1 << 20,
    MEM_LOADS_AUX = 0x8203,
};

static void add_access_parts(TdProfileParts *parts) {
    for (TdDimension by = 0; by < TD_N_DIMENSIONS; by++)
        if (td_parts_have(parts, td_rows_shape(by)) &&
            (td_dimensions[by].is_row || (by == TD_BY_STACK && parts->callees)))
            td_parts_add(parts, td_accesses_shape(by));
    if (td_parts_have(parts, TD_LOCATIONS_SHAPE))
        td_parts_add(parts, TD_LOCATED_ACCESSES_SHAPE);
    if (td_parts_have(parts, TD_TASKS_SHAPE)) {
        td_parts_add(parts, TD_TASK_ACCESSES_SHAPE);
        td_parts_add(parts, TD_ACTIVITY_ACCESSES_SHAPE);
    }
    td_parts_add(parts, TD_USES_SHAPE);
    td_parts_add(parts, TD_CONTENTION_SHAPE);
}

bool td_add_memory_parts(TdProfileParts *parts, const TdProfile *profile) {
    TdMemoryParts asked = {0};
    for (const TdEvent *event = profile->events; event < profile->events + profile->n_events;
         event++) {
        asked.accesses |= event->memory.sources;
        asked.addresses |= event->memory.addresses;
    }
    if (asked.accesses)
        add_access_parts(parts);
    bool of_data =
        (asked.accesses || asked.addresses) && td_parts_have(parts, td_rows_shape(TD_BY_DATA));
    if (of_data)
        td_parts_add(parts, TD_TOUCHES_SHAPE);
    if (of_data && td_parts_have(parts, TD_TASKS_SHAPE))
        td_parts_add(parts, TD_WAITING_TOUCHES_SHAPE);
    return asked.accesses || of_data;
}

bool td_event_escorts_loads(const TdProfile *profile, const TdEvent *event) {
    return event->kind == TD_EVENT_CORE && event->config == MEM_LOADS_AUX &&
           event + 1 < profile->events + profile->n_events && event[1].memory.sources;
}

bool td_samples_more_than_memory(const TdProfile *profile) {
    for (const TdEvent *event = profile->events; event < profile->events + profile->n_events;
         event++) {
        if (event->period && !td_is_bookkeeping(event) && !td_event_samples_memory(event) &&
            !td_event_escorts_loads(profile, event))
            return true;
    }
    return false;
}

TdMemoryParts td_memory_parts(const TdProfile *profile) {
    return (TdMemoryParts){td_profile_has(profile, TD_BY_ACCESS),
                           td_profile_rows(profile, TD_BY_DATA) != NULL};
}

bool td_would_be_empty(TdShape shape, TdMemoryParts parts) {
    return td_shape_has(shape, TD_BY_ACCESS) ? !parts.accesses
                                             : td_shape_has(shape, TD_BY_DATA) && !parts.addresses;
}

void td_drop_large_memory_tallies(TdProfile *profile) {
    const TdShape shapes[] = {TD_TOUCHES_SHAPE, TD_TASK_ACCESSES_SHAPE, TD_WAITING_TOUCHES_SHAPE,
                              TD_ACTIVITY_ACCESSES_SHAPE};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        const TdTally *tally = td_profile_tally(profile, shapes[i]);
        if (tally && td_tally_n_keys(tally) > MOST_MERGED_KEYS)
            td_profile_drop_tally(profile, shapes[i]);
    }
}

void td_add_accesses(TdTally *tally, uint32_t key, uint32_t series, uint64_t samples,
                     uint64_t latency) {
    uint64_t *sums = td_tally_open_cell(tally, key, 0) + td_tally_layout(tally)->offsets[series];
    sums[0] += samples;
    sums[1] += latency;
}
