/* The breakdown over time, for the program and for each thread. */
#include "metrics/core.h"

#include <math.h>

/* Slices are joined until they hold about this many samples, since fewer give only noise. */
enum {
    SAMPLES_PER_SLICE = 40
};

typedef struct {
    uint32_t key;
    const TdLabel *label;
    uint64_t weight;
} Thread;

struct TdLanes {
    unsigned joined; /* a slice is 2^joined of the profile's */
    size_t n_slices;
    size_t n_lanes;
    Thread *threads;
    TdTally *timeline;
    uint32_t *first_child, *next_sibling; /* by key; 0 for none */
    TdTimeLane *lanes;                    /* filled when first asked for */
};

static int by_falling_weight(const void *left, const void *right) {
    const Thread *a = left;
    const Thread *b = right;
    return a->weight != b->weight ? TD_COMPARE(b->weight, a->weight)
                                  : td_label_compare(a->label, b->label);
}

static uint32_t slice_of(const TdCoreState *state, const TdLanes *lanes, uint32_t key) {
    return td_labels_get(state->profile->labels, td_tally_label(lanes->timeline, key))->number;
}

/* Gives the number of slices up to the last that is used. */
static size_t link_keys(TdCoreState *state, TdLanes *lanes) {
    uint32_t n_keys = td_tally_n_keys(lanes->timeline);
    lanes->first_child = td_core_allocate(state, n_keys, sizeof(uint32_t));
    lanes->next_sibling = td_core_allocate(state, n_keys, sizeof(uint32_t));
    size_t length = 1;
    for (uint32_t key = 1; key < n_keys; key++) {
        uint32_t parent = td_tally_parent(lanes->timeline, key);
        lanes->next_sibling[key] = lanes->first_child[parent];
        lanes->first_child[parent] = key;
        if (parent != TD_TALLY_ROOT)
            length = MAX(length, slice_of(state, lanes, key) + 1);
    }
    return length;
}

static size_t list_threads(TdCoreState *state, TdLanes *lanes) {
    g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(Thread));
    for (uint32_t key = lanes->first_child[TD_TALLY_ROOT]; key; key = lanes->next_sibling[key]) {
        Thread thread = {
            key, td_labels_get(state->profile->labels, td_tally_label(lanes->timeline, key)),
            td_core_measure(state, lanes->timeline, &key, 1, NULL).weight};
        if (td_label_is_thread(thread.label) && thread.weight)
            g_array_append_val(threads, thread);
    }
    g_array_sort(threads, by_falling_weight);
    size_t n_threads = 0;
    lanes->threads = g_array_steal(threads, &n_threads);
    g_ptr_array_add(state->allocated, lanes->threads);
    return n_threads;
}

static TdLanes *lanes_of(const TdCore *core) {
    TdCoreState *state = core->state;
    if (state->lanes)
        return state->lanes;
    TdLanes *lanes = state->lanes = td_core_allocate(state, 1, sizeof *lanes);
    lanes->timeline = td_profile_tally(state->profile, TD_TIMELINE_SHAPE);
    if (!lanes->timeline)
        return lanes;

    size_t length = link_keys(state, lanes);
    lanes->n_slices = length;
    while (core->total.samples && lanes->n_slices > 1 &&
           core->total.samples / lanes->n_slices < SAMPLES_PER_SLICE)
        lanes->n_slices = ((length - 1) >> ++lanes->joined) + 1;
    lanes->n_lanes = 1 + list_threads(state, lanes);
    lanes->lanes = td_core_allocate(state, lanes->n_lanes, sizeof(TdTimeLane));
    return lanes;
}

size_t td_core_n_lanes(const TdCore *core) {
    return lanes_of(core)->n_lanes;
}

double td_core_slice_seconds(const TdCore *core) {
    const TdLanes *lanes = lanes_of(core);
    const TdSlicing *slicing = &core->state->profile->slicing;
    return lanes->timeline
               ? ldexp(1e-9 * (double)slicing->finest, (int)(slicing->doublings + lanes->joined))
               : 0;
}

static void add_thread(TdCoreState *state, const TdLanes *lanes, uint32_t thread,
                       uint64_t *counts) {
    for (uint32_t key = lanes->first_child[thread]; key; key = lanes->next_sibling[key]) {
        size_t slice = slice_of(state, lanes, key) >> lanes->joined;
        td_tally_add_plain(lanes->timeline, key, counts + slice * state->profile->n_events,
                           state->scratch);
    }
}

const TdTimeLane *td_core_lane(const TdCore *core, size_t number) {
    TdCoreState *state = core->state;
    TdLanes *lanes = lanes_of(core);
    TdTimeLane *lane = &lanes->lanes[number];
    if (lane->slices)
        return lane;

    size_t n_events = state->profile->n_events;
    uint64_t *counts = td_core_allocate(state, lanes->n_slices * n_events, sizeof *counts);
    if (number == 0) {
        for (uint32_t key = lanes->first_child[TD_TALLY_ROOT]; key; key = lanes->next_sibling[key])
            add_thread(state, lanes, key, counts);
    } else {
        TdRow named = {0};
        td_row_names_fill(state->names, TD_BY_THREAD, lanes->threads[number - 1].label, &named);
        lane->name = named.name;
        add_thread(state, lanes, lanes->threads[number - 1].key, counts);
    }
    lane->n_slices = lanes->n_slices;
    lane->slices = td_core_allocate(state, lane->n_slices, sizeof(TdRow));
    for (size_t slice = 0; slice < lane->n_slices; slice++)
        td_core_evaluate_row(state, counts + slice * n_events, &lane->slices[slice]);
    return lane;
}
