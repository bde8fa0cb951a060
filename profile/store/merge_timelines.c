/* Timelines are laid over each other from their starts. */
#include "profile/store/merge.h"
#include "profile/store/merge_parts.h"

/* A merge keeps lanes for the busiest threads, more than a chart can show. The others' counts join
 * the lane that has no thread, so that memory does not grow with the number of ranks. Folding them
 * rebuilds the tally, so until the merge ends it waits for twice as many. */
enum {
    MOST_THREAD_LANES = 256,
    MOST_LANES_MEANWHILE = 2 * MOST_THREAD_LANES,
};

typedef struct {
    uint32_t key;
    uint64_t total; /* all its counts together, which cycles or a clock dominate */
    const TdLabel *label;
} Lane;

static int busiest_first(const void *left, const void *right) {
    const Lane *a = left, *b = right;
    int order = TD_COMPARE(b->total, a->total);
    return order ? order : td_label_compare(a->label, b->label);
}

static GArray *list_threads(const TdTally *timeline, const TdLabels *labels) {
    GArray *threads = g_array_new(FALSE, FALSE, sizeof(Lane));
    for (uint32_t key = 1; key < td_tally_n_keys(timeline); key++) {
        if (td_tally_parent(timeline, key) != TD_TALLY_ROOT)
            continue;
        Lane thread = {key, 0, td_labels_get(labels, td_tally_label(timeline, key))};
        if (td_label_is_thread(thread.label))
            g_array_append_val(threads, thread);
    }
    return threads;
}

static uint64_t total_of(const TdProfile *profile, TdTally *timeline, uint32_t key) {
    g_autofree uint64_t *sums = g_new0(uint64_t, profile->n_events + profile->n_series);
    td_tally_add_plain(timeline, key, sums, sums + profile->n_events);
    uint64_t total = 0;
    for (size_t event = 0; event < profile->n_events; event++)
        total += sums[event];
    return total;
}

static void fold_idlest_threads(TdProfile *profile, size_t if_more_than) {
    TdTally *timeline = td_profile_tally(profile, TD_TIMELINE_SHAPE);
    g_autoptr(GArray) threads = timeline ? list_threads(timeline, profile->labels) : NULL;
    if (!threads || threads->len <= if_more_than)
        return;
    Lane *all = (Lane *)threads->data;
    for (size_t i = 0; i < threads->len; i++)
        all[i].total = total_of(profile, timeline, all[i].key);
    g_array_sort(threads, busiest_first);

    uint32_t rest = td_labels_intern(profile->labels, TD_NO_THREAD);
    g_autofree uint32_t *map = g_new(uint32_t, td_labels_count(profile->labels));
    for (uint32_t label = 0; label < td_labels_count(profile->labels); label++)
        map[label] = rest;
    for (size_t i = 0; i < MOST_THREAD_LANES; i++)
        map[td_tally_label(timeline, all[i].key)] = td_tally_label(timeline, all[i].key);
    td_profile_relabel_tally(profile, TD_TIMELINE_SHAPE, TD_BY_THREAD, map);
}

void td_merge_finish(TdProfile *profile) {
    if (profile->sources->len > 1)
        fold_idlest_threads(profile, MOST_THREAD_LANES);
}

/* perf stat oversleeps by more on some nodes. */
static uint64_t to_two_digits(uint64_t length) {
    uint64_t step = 1;
    while (length / step >= 100)
        step *= 10;
    return (length / step + (step > 1 && length % step >= step / 2)) * step;
}

bool td_align_slices(TdProfile *into, const TdProfile *from) {
    TdSlicing *ours = &into->slicing;
    const TdSlicing *theirs = &from->slicing;
    if (!td_profile_has(from, TD_BY_SLICE))
        return true;
    if (!td_profile_has(into, TD_BY_SLICE))
        *ours = *theirs;
    if (to_two_digits(ours->finest) != to_two_digits(theirs->finest)) {
        td_profile_drop_dimension(into, TD_BY_SLICE);
        return false;
    }
    ours->finest = MIN(ours->finest, theirs->finest);
    if (ours->doublings < theirs->doublings) {
        g_autofree uint32_t *map = td_slice_map(into->labels, theirs->doublings - ours->doublings);
        td_profile_relabel(into, TD_BY_SLICE, map);
        ours->doublings = theirs->doublings;
    }
    return true;
}

void td_merge_over_time(TdProfile *into, const TdProfile *from, const TdTally *tally,
                        const uint32_t *label_map, const uint32_t *series_map) {
    g_autoptr(TdTally) copy = td_tally_new(td_tally_shape(tally), into->series, into->n_series);
    td_tally_merge(copy, tally, label_map, series_map);
    g_autofree uint32_t *map =
        td_slice_map(into->labels, into->slicing.doublings - from->slicing.doublings);
    td_tally_relabel(&copy, TD_BY_SLICE, map);
    td_tally_merge(td_profile_open_tally(into, td_tally_shape(tally)), copy, NULL, NULL);
    if (td_shape_has(td_tally_shape(tally), TD_BY_THREAD))
        fold_idlest_threads(into, MOST_LANES_MEANWHILE);
}
