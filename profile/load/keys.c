/* Each step goes through the whole batch before the next begins, and starts to fetch what the next
 * will read: the tables are larger than the caches. */
#include "profile/load/keys.h"

#include "profile/load/first_thread.h"
#include "profile/memory/message.h"
#include "profile/parts.h"

#include <string.h>

enum {
    MOST_NEEDED = 256,
    KEYS_IN_CACHE = 1 << 13,
    /* Beside TdSums, as reasons to leave a window out. */
    DROPPED = 1 << 15,
    FIRST_THREAD = 1 << 16,
};

/* A node of the call tree that the batch needs. */
typedef struct {
    TdKeyHash parent, hash;
    uint32_t label;
} Node;

struct TdKeyFinder {
    TdProfile *profile;
    TdTally *stacks;
    const TdIndex *nodes;         /* its keys */
    uint32_t slices[TD_N_SLICES]; /* their labels */
    uint32_t *doubling;           /* a map of those; NULL if no tally has slices */
    bool has_accesses;
    uint32_t first_thread;          /* its label; TD_NONE until a window is kept */
    uint32_t bars[TD_MOST_TALLIES]; /* for each tally, the reasons that it heeds */
    uint32_t broken_label;
    GArray *path; /* of TdKeyHash: the root's, then one for each caller of the last chain */
    Node needed[MOST_NEEDED];
    size_t n_needed;
    GArray *branch; /* of uint32_t: scratch for the labels of one stack */
    TdIndex grafts; /* keys of tallies that copy stacks, by the tally, the labels and the node */
    TdKeyHash chains[TD_N_CHAINS];
};

TdKeyFinder *td_key_finder_new(TdProfile *profile) {
    TdKeyFinder *finder = g_new0(TdKeyFinder, 1);
    finder->profile = profile;
    finder->stacks = td_profile_stacks(profile);
    finder->nodes = finder->stacks ? td_tally_index(finder->stacks) : NULL;
    if (td_profile_has(profile, TD_BY_SLICE)) {
        finder->doubling = td_slice_map(profile->labels, 1);
        for (uint32_t slice = 0; slice < TD_N_SLICES; slice++)
            finder->slices[slice] = td_slice_label(profile->labels, slice);
    }
    finder->broken_label = TD_NONE;
    if (finder->stacks && !profile->machine.simulated)
        finder->broken_label = td_labels_intern(
            profile->labels, &(TdLabel){.symbol = TD_BROKEN_STACK, .dso = TD_BROKEN_STACK});
    finder->first_thread = TD_NONE;
    for (size_t i = 0; i < profile->tallies->len; i++) {
        TdShape shape = td_tally_shape(profile->tallies->pdata[i]);
        /* Which bytes matter is known only after the last sample. */
        finder->bars[i] = td_shape_has(shape, TD_BY_BYTE)
                              ? UINT32_MAX
                              : shape.sums | DROPPED |
                                    (td_defers_first_thread(profile, shape) ? FIRST_THREAD : 0);
    }
    finder->has_accesses = td_profile_has(profile, TD_BY_ACCESS);
    finder->path = g_array_new(FALSE, TRUE, sizeof(TdKeyHash));
    finder->branch = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    return finder;
}

uint32_t td_first_thread(const TdKeyFinder *finder) {
    return finder->first_thread;
}

void td_key_finder_free(TdKeyFinder *finder) {
    g_array_unref(finder->path);
    g_array_unref(finder->branch);
    td_index_clear(&finder->grafts);
    g_free(finder->doubling);
    g_free(finder);
}

/* Makes those of the needed nodes that are new. Parents come first. */
static void make_needed(TdKeyFinder *finder) {
    for (const Node *node = finder->needed; node < finder->needed + finder->n_needed; node++)
        if (G_UNLIKELY(td_index_get(finder->nodes, node->hash) == TD_NONE))
            td_tally_key(finder->stacks, td_index_get(finder->nodes, node->parent), node->label);
    finder->n_needed = 0;
}

static inline TdKeyHash need_node(TdKeyFinder *finder, TdKeyHash parent, uint32_t label) {
    if (finder->n_needed == MOST_NEEDED)
        make_needed(finder);
    TdKeyHash hash = td_child_hash(parent, label);
    td_index_prefetch(finder->nodes, hash);
    finder->needed[finder->n_needed++] = (Node){parent, hash, label};
    return hash;
}

static void follow_callers(TdKeyFinder *finder, const TdCallersMessage *callers) {
    size_t depth = callers->n_shared + callers->n_fresh;
    if (depth >= finder->path->len)
        g_array_set_size(finder->path, depth + 1);
    TdKeyHash *step = &g_array_index(finder->path, TdKeyHash, callers->n_shared);
    if (callers->n_shared == 0)
        *step = callers->broken ? need_node(finder, 0, finder->broken_label) : 0;
    TdKeyHash hash = *step;
    for (uint32_t i = 0; i < callers->n_fresh; i++) {
        const TdNamedPlace *place = callers->fresh[i].place;
        for (uint32_t frame = 0; frame < place->n_frames; frame++)
            hash = need_node(finder, hash, place->frames[frame]);
        *++step = hash;
    }
    finder->chains[callers->number] = hash;
}

/* Gives the hash of the window's callers. It is dropped if a filter left none of its frames. */
static inline bool find_callers(const TdKeyFinder *finder, const TdWindowMessage *window,
                                TdKeyHash *callers) {
    *callers = finder->stacks && window->callers != TD_NONE ? finder->chains[window->callers] : 0;
    return window->leaf.place->n_frames > 0 ||
           (*callers != 0 && *callers != td_child_hash(0, finder->broken_label));
}

static void find_nodes(TdKeyFinder *finder, TdWindowBatch *batch, const TdKeyHash *callers) {
    TdKeyHash hashes[TD_BATCH_MESSAGES];
    for (size_t i = 0; i < batch->n_windows; i++) {
        if (batch->nodes[i] == TD_NONE)
            continue;
        const TdNamedPlace *leaf = batch->windows[i]->leaf.place;
        hashes[i] = callers[i];
        for (uint32_t frame = 0; frame < leaf->n_frames; frame++)
            hashes[i] = td_child_hash(hashes[i], leaf->frames[frame]);
        td_index_prefetch(finder->nodes, hashes[i]);
    }
    make_needed(finder);
    for (size_t i = 0; i < batch->n_windows; i++) {
        if (batch->nodes[i] == TD_NONE)
            continue;
        uint32_t key = td_index_get(finder->nodes, hashes[i]);
        if (G_UNLIKELY(key == TD_NONE)) {
            const TdNamedPlace *leaf = batch->windows[i]->leaf.place;
            key = td_index_get(finder->nodes, callers[i]);
            for (uint32_t frame = 0; frame < leaf->n_frames; frame++)
                key = td_tally_key(finder->stacks, key, leaf->frames[frame]);
        }
        batch->nodes[i] = key;
    }
}

static uint64_t slice_of(const TdKeyFinder *finder, const TdWindowMessage *window) {
    return window->time / TD_FINEST_SAMPLED_SLICE >> finder->profile->slicing.doublings;
}

static void make_room_in_time(TdKeyFinder *finder, const TdWindowMessage *window) {
    for (; slice_of(finder, window) >= TD_N_SLICES; finder->profile->slicing.doublings++) {
        td_profile_relabel(finder->profile, TD_BY_SLICE, finder->doubling);
        td_index_clear(&finder->grafts);
    }
}

/* The reasons for which some tallies leave a kept window out. */
static inline uint32_t barring_sums(TdKeyFinder *finder, const TdWindowMessage *window) {
    uint32_t thread = TD_SAMPLE_VALUE(window, TD_BY_THREAD).label;
    if (G_UNLIKELY(finder->first_thread == TD_NONE))
        finder->first_thread = thread;
    bool is_access =
        finder->has_accesses && td_access_of(window)->labels[TD_BY_ACCESS - TD_BY_DATA] != TD_NONE;
    return TD_SUM_ASLEEP | (window->flaw != TD_SOUND ? TD_SUM_SOUND_ONLY : 0) |
           (window->activity == TD_USEFUL ? TD_SUM_WAITS_ONLY : 0) |
           (is_access ? 0 : TD_SUM_LATENCY) | (thread == finder->first_thread ? FIRST_THREAD : 0);
}

void td_gather_windows(TdKeyFinder *finder, TdMessage *const *messages, size_t n_messages,
                       TdWindowBatch *batch) {
    TdKeyHash callers[TD_BATCH_MESSAGES];
    size_t n_windows = 0;
    uint32_t bar_all = UINT32_MAX;
    for (size_t i = 0; i < n_messages && finder->stacks; i++)
        if (messages[i]->kind == TD_MESSAGE_WINDOW)
            td_prefetch(&finder->chains[((TdWindowMessage *)messages[i])->callers % TD_N_CHAINS]);
    for (size_t i = 0; i < n_messages; i++) {
        if (messages[i]->kind == TD_MESSAGE_WINDOW) {
            const TdWindowMessage *window = (const TdWindowMessage *)messages[i];
            bool kept = window->kept && find_callers(finder, window, &callers[n_windows]);
            batch->windows[n_windows] = window;
            batch->nodes[n_windows] = kept ? TD_TALLY_ROOT : TD_NONE;
            bar_all &= batch->barred[n_windows++] =
                kept ? barring_sums(finder, window) : UINT32_MAX;
        } else if (messages[i]->kind == TD_MESSAGE_CALLERS && finder->stacks) {
            follow_callers(finder, (const TdCallersMessage *)messages[i]);
        }
    }
    batch->n_windows = n_windows;
    batch->all_barred = bar_all;
    if (finder->stacks)
        find_nodes(finder, batch, callers);
    for (size_t i = 0; i < n_windows && finder->doubling; i++)
        if (batch->nodes[i] != TD_NONE)
            make_room_in_time(finder, batch->windows[i]);
}

/* The key at the end of a copy of the call tree's branch to `node`, hung from `key`. */
static uint32_t graft(TdKeyFinder *finder, TdTally *tally, uint32_t key, uint32_t node) {
    GArray *branch = g_array_set_size(finder->branch, 0);
    for (; node != TD_TALLY_ROOT; node = td_tally_parent(finder->stacks, node))
        g_array_append_vals(branch, &(uint32_t){td_tally_label(finder->stacks, node)}, 1);
    for (size_t i = branch->len; i-- > 0;)
        key = td_tally_key(tally, key, g_array_index(branch, uint32_t, i));
    return key;
}

/* Writes the labels of the `chosen` windows in one dimension. */
static void find_labels(const TdKeyFinder *finder, TdDimension by, TdSums sums,
                        const TdWindowBatch *batch, const uint8_t *chosen, size_t count,
                        uint32_t *labels) {
    const TdWindowMessage *const *windows = batch->windows;
    switch (td_dimensions[by].source) {
    case TD_FROM_STACK:
        for (size_t i = 0; i < count; i++)
            labels[i] = batch->nodes[chosen[i]];
        break;
    case TD_FROM_CODE:
        for (size_t i = 0; i < count; i++)
            labels[i] = windows[chosen[i]]->leaf.place->rows[by].label;
        break;
    case TD_FROM_SAMPLE:
        for (size_t i = 0; i < count; i++)
            labels[i] = TD_SAMPLE_VALUE(windows[chosen[i]], by).label;
        break;
    case TD_FROM_ACCESS:
        for (size_t i = 0; i < count; i++)
            labels[i] = td_access_of(windows[chosen[i]])->labels[by - TD_BY_DATA];
        break;
    default:
        for (size_t i = 0; i < count; i++)
            labels[i] = finder->slices[MIN(slice_of(finder, windows[chosen[i]]), TD_N_SLICES - 1) /
                                       (sums & TD_SUM_STEPS ? TD_SLICES_PER_STEP : 1)];
    }
}

/* Makes the key of the `at`th labels, level by level. TD_NONE where a level has no label. */
static uint32_t make_key(TdKeyFinder *finder, TdTally *tally, const TdShape *shape,
                         uint32_t labels[][TD_BATCH_MESSAGES], size_t at) {
    uint32_t key = TD_TALLY_ROOT;
    for (uint32_t level = 0; level < shape->n_dimensions; level++) {
        if (labels[level][at] == TD_NONE)
            return TD_NONE;
        key = shape->dimensions[level] == TD_BY_STACK ? graft(finder, tally, key, labels[level][at])
                                                      : td_tally_key(tally, key, labels[level][at]);
    }
    return key;
}

static void find_chosen_keys(TdKeyFinder *finder, TdTally *tally, const TdWindowBatch *batch,
                             const uint8_t *chosen, size_t count, uint32_t *keys) {
    TdShape shape = td_tally_shape(tally);
    /* A node stands for many levels of the copy, so the tally's own hashes will not do. */
    bool grafts = td_shape_has(shape, TD_BY_STACK);
    const TdIndex *known = grafts ? &finder->grafts : td_tally_index(tally);
    uint32_t labels[TD_MOST_DIMENSIONS][TD_BATCH_MESSAGES];
    TdKeyHash hashes[TD_BATCH_MESSAGES];
    for (size_t i = 0; i < count; i++)
        hashes[i] = grafts ? (uintptr_t)tally : 0;
    for (uint32_t level = 0; level < shape.n_dimensions; level++) {
        find_labels(finder, shape.dimensions[level], shape.sums, batch, chosen, count,
                    labels[level]);
        for (size_t i = 0; i < count; i++)
            hashes[i] = td_child_hash(hashes[i], labels[level][i]);
    }
    for (size_t i = 0; i < count && known->count > KEYS_IN_CACHE; i++)
        td_index_prefetch(known, hashes[i]);
    for (size_t i = 0; i < count; i++) {
        uint32_t key = td_index_get(known, hashes[i]);
        if (G_UNLIKELY(key == TD_NONE)) {
            key = make_key(finder, tally, &shape, labels, i);
            if (grafts && key != TD_NONE)
                td_index_set(&finder->grafts, hashes[i], key);
        }
        keys[chosen[i]] = key;
    }
}

uint32_t td_find_key(TdKeyFinder *finder, TdTally *tally, const TdWindowBatch *batch, size_t at) {
    uint32_t keys[TD_BATCH_MESSAGES];
    find_chosen_keys(finder, tally, batch, &(uint8_t){at}, 1, keys);
    return keys[at];
}

/* Each place remembers its row. */
static uint32_t key_of_place(TdTally *tally, TdDimension by, TdNamedPlace *place) {
    if (place->rows[by].key == TD_NONE && place->rows[by].label != TD_NONE)
        place->rows[by].key = td_tally_key(tally, TD_TALLY_ROOT, place->rows[by].label);
    return place->rows[by].key;
}

bool td_find_keys(TdKeyFinder *finder, const TdWindowBatch *batch, size_t index, uint32_t *keys) {
    TdTally *tally = finder->profile->tallies->pdata[index];
    TdShape shape = td_tally_shape(tally);
    uint32_t bars = finder->bars[index];
    memset(keys, 0xff, batch->n_windows * sizeof *keys);
    if (batch->all_barred & bars)
        return false;
    TdDimension first = shape.dimensions[0];
    if (tally == finder->stacks) {
        memcpy(keys, batch->nodes, batch->n_windows * sizeof *keys);
    } else if (shape.n_dimensions == 1 && td_dimensions[first].source == TD_FROM_CODE) {
        for (size_t i = 0; i < batch->n_windows; i++)
            if (!(batch->barred[i] & bars))
                keys[i] = key_of_place(tally, first, batch->windows[i]->leaf.place);
    } else {
        uint8_t chosen[TD_BATCH_MESSAGES];
        size_t count = 0;
        for (size_t i = 0; i < batch->n_windows; i++) {
            chosen[count] = i;
            count += !(batch->barred[i] & bars);
        }
        find_chosen_keys(finder, tally, batch, chosen, count, keys);
    }
    return true;
}
