/* Timelines are laid over each other from their starts. */
#include "profile/store/merge_parts.h"

/* More than a chart can show. The other threads' counts join the lane that has no label, so that
 * memory does not grow with the number of ranks. */
enum {
    MOST_THREAD_LANES = 256
};

static TdLane *lane_at(const TdTimeline *timeline, size_t index) {
    return &g_array_index(timeline->lanes, TdLane, index);
}

static uint32_t lane_for(TdTimeline *timeline, TdIndex *lanes, uint32_t label) {
    uint32_t lane = td_index_get(lanes, label);
    if (lane == TD_NONE) {
        lane = td_timeline_add_lane(timeline, label);
        td_index_set(lanes, label, lane);
    }
    return lane;
}

/* `lane` belongs to `from`, whose slices are no longer than into's. Without an `event_map`, both
 * have the same events. */
static void add_lane(TdTimeline *into, uint32_t target, const TdTimeline *from, const TdLane *lane,
                     const uint32_t *event_map) {
    uint64_t slice = lane->first_slice;
    for (size_t at = 0; at < lane->counts->len; at += from->n_events, slice++) {
        uint64_t *counts = td_timeline_at(into, target, slice << from->shift);
        for (size_t event = 0; event < from->n_events; event++)
            counts[event_map ? event_map[event] : event] +=
                g_array_index(lane->counts, uint64_t, at + event);
    }
}

typedef struct {
    uint32_t index;
    uint64_t activity; /* all its counts together, which cycles or a clock dominate */
    const TdLabel *label;
} Standing;

static int busiest_first(const void *left, const void *right) {
    const Standing *a = left, *b = right;
    int order = TD_COMPARE(b->activity, a->activity);
    return order ? order : td_label_compare(a->label, b->label);
}

static int last_first(const void *left, const void *right) {
    return TD_COMPARE(((const Standing *)right)->index, ((const Standing *)left)->index);
}

static GArray *thread_standings(const TdTimeline *timeline, const TdLabels *labels) {
    GArray *standings = g_array_new(FALSE, FALSE, sizeof(Standing));
    for (uint32_t i = 0; i < timeline->lanes->len; i++) {
        const TdLane *lane = lane_at(timeline, i);
        if (lane->label == TD_NONE)
            continue;
        Standing standing = {i, 0, td_labels_get(labels, lane->label)};
        for (size_t at = 0; at < lane->counts->len; at++)
            standing.activity += g_array_index(lane->counts, uint64_t, at);
        g_array_append_val(standings, standing);
    }
    g_array_sort(standings, busiest_first);
    return standings;
}

static void fold_idlest_threads(TdTimeline *timeline, TdIndex *lanes, const TdLabels *labels) {
    g_autoptr(GArray) surplus = thread_standings(timeline, labels);
    if (surplus->len <= MOST_THREAD_LANES)
        return;
    g_array_remove_range(surplus, 0, MOST_THREAD_LANES);
    g_array_sort(surplus, last_first);
    uint32_t rest = lane_for(timeline, lanes, TD_NONE);
    const Standing *folded = (const Standing *)surplus->data;
    for (size_t i = 0; i < surplus->len; i++)
        add_lane(timeline, rest, timeline, lane_at(timeline, folded[i].index), NULL);
    for (size_t i = 0; i < surplus->len; i++)
        g_array_remove_index_fast(timeline->lanes, folded[i].index);
}

/* To two digits, because perf stat oversleeps a little. 0 for samples. */
static uint64_t interval_milliseconds(const TdProfile *profile) {
    uint64_t intervals = MAX(profile->health[TD_HEALTH_INTERVALS], 1);
    uint64_t mean = profile->health[TD_HEALTH_INTERVAL_TIME] / intervals, step = 1000000;
    while (mean / step >= 100)
        step *= 10;
    return (mean + step / 2) / step * (step / 1000000);
}

bool td_slices_agree(const TdProfile *a, const TdProfile *b) {
    return interval_milliseconds(a) == interval_milliseconds(b);
}

void td_timeline_merge(TdProfile *into, const TdTimeline *from, const uint32_t *label_map,
                       const uint32_t *event_map) {
    TdTimeline *timeline = into->timeline;
    td_timeline_coarsen(timeline, from->shift);
    TdIndex lanes = {0};
    for (uint32_t i = 0; i < timeline->lanes->len; i++)
        td_index_set(&lanes, lane_at(timeline, i)->label, i);
    for (size_t i = 0; i < from->lanes->len; i++) {
        const TdLane *lane = lane_at(from, i);
        uint32_t label = lane->label == TD_NONE ? TD_NONE : label_map[lane->label];
        add_lane(timeline, lane_for(timeline, &lanes, label), from, lane, event_map);
    }
    if (timeline->lanes->len > MOST_THREAD_LANES)
        fold_idlest_threads(timeline, &lanes, into->labels);
    td_index_clear(&lanes);
}
