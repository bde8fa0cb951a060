#include "profile/timeline.h"

static GArray *counts_new(void) {
    return g_array_new(FALSE, TRUE, sizeof(uint64_t));
}

static void lane_clear(void *data) {
    TdLane *lane = data;
    g_array_unref(lane->counts);
}

TdTimeline *td_timeline_new(size_t n_events) {
    TdTimeline *timeline = g_new(TdTimeline, 1);
    *timeline =
        (TdTimeline){n_events, TD_TIMELINE_FINEST_SHIFT, g_array_new(FALSE, FALSE, sizeof(TdLane))};
    g_array_set_clear_func(timeline->lanes, lane_clear);
    return timeline;
}

void td_timeline_free(TdTimeline *timeline) {
    g_array_unref(timeline->lanes);
    g_free(timeline);
}

uint32_t td_timeline_add_lane(TdTimeline *timeline, uint32_t label) {
    TdLane lane = {label, 0, counts_new()};
    g_array_append_val(timeline->lanes, lane);
    return timeline->lanes->len - 1;
}

static uint64_t *lane_slice(TdLane *lane, uint32_t slice, size_t n_events) {
    if (lane->counts->len == 0)
        lane->first_slice = slice;
    if (slice < lane->first_slice) {
        size_t missing = (lane->first_slice - slice) * n_events;
        g_autofree uint64_t *zeros = g_new0(uint64_t, missing);
        g_array_prepend_vals(lane->counts, zeros, missing);
        lane->first_slice = slice;
    }
    size_t at = (slice - lane->first_slice) * n_events;
    if (at >= lane->counts->len)
        g_array_set_size(lane->counts, at + n_events);
    return &g_array_index(lane->counts, uint64_t, at);
}

static void lane_coarsen(TdLane *lane, unsigned steps, size_t n_events) {
    g_autoptr(GArray) fine = lane->counts;
    uint64_t slice = lane->first_slice;
    lane->counts = counts_new();
    for (size_t at = 0; at < fine->len; at += n_events, slice++) {
        uint64_t *counts = lane_slice(lane, slice >> steps, n_events);
        for (size_t event = 0; event < n_events; event++)
            counts[event] += g_array_index(fine, uint64_t, at + event);
    }
}

void td_timeline_coarsen(TdTimeline *timeline, unsigned shift) {
    if (shift <= timeline->shift)
        return;
    for (size_t i = 0; i < timeline->lanes->len; i++)
        lane_coarsen(&g_array_index(timeline->lanes, TdLane, i), shift - timeline->shift,
                     timeline->n_events);
    timeline->shift = shift;
}

uint64_t *td_timeline_at(TdTimeline *timeline, uint32_t lane, uint64_t time) {
    while (time >> timeline->shift >= TD_TIMELINE_SLICES)
        td_timeline_coarsen(timeline, timeline->shift + 1);
    return lane_slice(&g_array_index(timeline->lanes, TdLane, lane), time >> timeline->shift,
                      timeline->n_events);
}
