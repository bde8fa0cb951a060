/* The breakdown over time, for the program and for each thread. */
#include "metrics/parallel/waits.h"

#include <math.h>

/* Slices are joined until they hold about this many samples, since fewer give only noise. */
enum {
    SAMPLES_PER_SLICE = 40
};

/* A thread by its key, or a function by its label. */
typedef struct {
    uint32_t key;
    const TdLabel *label;
    uint64_t weight;
} Ranked;

struct TdLanes {
    unsigned joined; /* a slice is 2^joined of the profile's */
    size_t n_slices;
    size_t n_lanes;
    Ranked *threads;
    TdTally *timeline;
    uint32_t *first_child, *next_sibling; /* by key; 0 for none */
    TdTimeLane *lanes;                    /* filled when first asked for */
};

static int by_falling_weight(const void *left, const void *right) {
    const Ranked *a = left;
    const Ranked *b = right;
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
    g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(Ranked));
    for (uint32_t key = lanes->first_child[TD_TALLY_ROOT]; key; key = lanes->next_sibling[key]) {
        Ranked thread = {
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

/* Of one slice. */
typedef struct {
    uint64_t *all, *useful; /* counts */
    uint64_t waits[TD_N_ACTIVITIES];
} Sums;

static void add_thread(TdCoreState *state, const TdLanes *lanes, uint32_t thread, Sums *slices) {
    TdTally *timeline = lanes->timeline;
    for (uint32_t key = lanes->first_child[thread]; key; key = lanes->next_sibling[key]) {
        Sums *sums = &slices[slice_of(state, lanes, key) >> lanes->joined];
        td_tally_add_plain(timeline, key, sums->all, state->scratch);
        for (uint32_t part = lanes->first_child[key]; part; part = lanes->next_sibling[part]) {
            TdActivity activity = td_label_activity(
                td_labels_get(state->profile->labels, td_tally_label(timeline, part)));
            if (activity == TD_USEFUL)
                td_tally_add_plain(timeline, part, sums->useful, state->scratch);
            else
                sums->waits[activity] += td_core_measure(state, timeline, &part, 1, NULL).weight;
        }
    }
}

const TdTimeLane *td_core_lane(const TdCore *core, size_t number) {
    TdCoreState *state = core->state;
    TdLanes *lanes = lanes_of(core);
    TdTimeLane *lane = &lanes->lanes[number];
    if (lane->slices)
        return lane;

    size_t n_events = state->profile->n_events;
    uint64_t *counts = td_core_allocate(state, 2 * lanes->n_slices * n_events, sizeof *counts);
    g_autofree Sums *sums = g_new0(Sums, lanes->n_slices);
    for (size_t slice = 0; slice < lanes->n_slices; slice++, counts += 2 * n_events)
        sums[slice] = (Sums){counts, counts + n_events, {0}};
    if (number == 0) {
        for (uint32_t key = lanes->first_child[TD_TALLY_ROOT]; key; key = lanes->next_sibling[key])
            add_thread(state, lanes, key, sums);
    } else {
        TdRow named = {0};
        td_row_names_fill(state->names, TD_BY_THREAD, lanes->threads[number - 1].label, &named);
        lane->name = named.name;
        add_thread(state, lanes, lanes->threads[number - 1].key, sums);
    }
    lane->n_slices = lanes->n_slices;
    lane->slices = td_core_allocate(state, lane->n_slices, sizeof(TdRow));
    lane->useful =
        td_core_waits(core) ? td_core_allocate(state, lane->n_slices, sizeof(TdRow)) : lane->slices;
    for (size_t slice = 0; slice < lane->n_slices; slice++) {
        td_core_evaluate_row(state, sums[slice].all, &lane->slices[slice]);
        td_set_activities(&lane->slices[slice], sums[slice].waits);
        if (td_core_waits(core))
            td_core_evaluate_row(state, sums[slice].useful, &lane->useful[slice]);
    }
    return lane;
}

const TdPhase *td_core_phases(const TdCore *core, size_t *n_phases) {
    TdCoreState *state = core->state;
    const TdLanes *lanes = lanes_of(core);
    TdTally *tally = td_profile_tally(state->profile, TD_PHASES_SHAPE);
    TdTally *rows = td_profile_rows(state->profile, TD_BY_FUNCTION);
    TdLabels *labels = state->profile->labels;
    g_autoptr(GArray) hot = g_array_new(FALSE, FALSE, sizeof(Ranked));
    g_autofree uint64_t **weights = g_new0(uint64_t *, td_labels_count(labels) + 1);
    for (uint32_t key = 1; tally && key < td_tally_n_keys(tally); key++) {
        uint32_t parent = td_tally_parent(tally, key), label = td_tally_label(tally, key);
        uint32_t row = td_tally_find(rows, TD_TALLY_ROOT, label);
        if (parent == TD_TALLY_ROOT || row == TD_NONE)
            continue;
        if (!weights[label]) {
            weights[label] = td_core_allocate(state, TD_N_SLICES, sizeof(uint64_t));
            Ranked function = {label, td_labels_get(labels, label),
                               td_core_measure(state, rows, &row, 1, NULL).weight};
            g_array_append_val(hot, function);
        }
        weights[label][td_labels_get(labels, td_tally_label(tally, parent))->number >>
                       lanes->joined] += td_core_measure(state, tally, &key, 1, NULL).weight;
    }
    g_array_sort(hot, by_falling_weight);
    TdPhase *phases = td_core_allocate(state, *n_phases = hot->len, sizeof *phases);
    for (size_t i = 0; i < hot->len; i++)
        phases[i] = (TdPhase){g_array_index(hot, Ranked, i).key,
                              weights[g_array_index(hot, Ranked, i).key]};
    return phases;
}
