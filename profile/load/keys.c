/* Each step goes through the whole batch before the next begins, and starts to fetch what the next
 * will read: the tables are larger than the caches. */
#include "profile/load/keys.h"

/* One caller of the last chain. */
typedef struct {
    const TdNamedPlace *place;
    uint32_t key;
} Step;

struct TdKeyFinder {
    TdProfile *profile;
    GArray *path; /* of Step, from the root */
    uint32_t chain_keys[TD_N_CHAINS];
};

TdKeyFinder *td_key_finder_new(TdProfile *profile) {
    TdKeyFinder *finder = g_new0(TdKeyFinder, 1);
    finder->profile = profile;
    finder->path = g_array_new(FALSE, TRUE, sizeof(Step));
    return finder;
}

void td_key_finder_free(TdKeyFinder *finder) {
    g_array_unref(finder->path);
    g_free(finder);
}

static void prefetch(const TdKeyFinder *finder, const TdMessage *message) {
    if (message->kind == TD_MESSAGE_CALLERS) {
        const TdCallersMessage *callers = (const TdCallersMessage *)message;
        for (uint32_t i = 0; i < callers->n_fresh; i++)
            __builtin_prefetch(callers->fresh[i].place->frames);
    } else {
        const TdWindowMessage *window = (const TdWindowMessage *)message;
        if (window->kept) {
            __builtin_prefetch(window->leaf.place->keys);
            __builtin_prefetch(window->leaf.place->frames);
            __builtin_prefetch(&finder->chain_keys[window->callers % TD_N_CHAINS]);
        }
    }
}

/* The call tree's key for `place` called from `key`. */
static uint32_t descend(TdTally *stacks, uint32_t key, const TdNamedPlace *place) {
    for (uint32_t i = 0; i < place->n_frames; i++)
        key = td_tally_key(stacks, key, place->frames[i]);
    return key;
}

static void follow_callers(TdKeyFinder *finder, const TdCallersMessage *callers) {
    size_t depth = callers->n_shared + callers->n_fresh;
    if (depth + 2 > finder->path->len)
        g_array_set_size(finder->path, depth + 2);
    Step *step = &g_array_index(finder->path, Step, callers->n_shared);
    for (uint32_t i = 0; i < callers->n_fresh; i++, step++) {
        const TdNamedPlace *place = callers->fresh[i].place;
        /* Another address in the same function leads to the same key. */
        if (place != step[1].place) {
            step[1] = (Step){place, descend(finder->profile->stacks, step->key, place)};
            step[2].place = NULL;
        }
    }
    finder->chain_keys[callers->number] = step->key;
}

/* TD_NONE if a filter drops the window, also by leaving none of its frames. */
static uint32_t callers_key(const TdKeyFinder *finder, const TdWindowMessage *window) {
    if (!window->kept)
        return TD_NONE;
    uint32_t key = window->callers == TD_NONE ? TD_TALLY_ROOT : finder->chain_keys[window->callers];
    if (window->leaf.place->n_frames == 0)
        return key == TD_TALLY_ROOT ? TD_NONE : key;
    if (finder->profile->stacks)
        td_tally_prefetch_key(finder->profile->stacks, key, window->leaf.place->frames[0]);
    return key;
}

static uint32_t row_key(TdTally *tally, TdBy by, const TdWindowMessage *window) {
    switch (by) {
    case TD_BY_PROCESS:
        return td_tally_key(tally, TD_TALLY_ROOT, window->process.label);
    case TD_BY_THREAD:
        return td_tally_key(tally, TD_TALLY_ROOT, window->thread.label);
    case TD_BY_CPU:
        return td_tally_key(tally, TD_TALLY_ROOT, window->cpu.label);
    default:
        if (window->leaf.place->keys[by] == TD_NONE)
            window->leaf.place->keys[by] =
                td_tally_key(tally, TD_TALLY_ROOT, window->leaf.place->labels[by]);
        return window->leaf.place->keys[by];
    }
}

size_t td_find_keys(TdKeyFinder *finder, TdMessage *const *messages, size_t n_messages,
                    const TdWindowMessage **windows, TdKeys *keys) {
    TdProfile *profile = finder->profile;
    for (size_t i = 0; i < n_messages; i++)
        prefetch(finder, messages[i]);

    uint32_t *in_stacks = keys->in[TD_KEY_IN_STACKS];
    size_t n_windows = 0;
    for (size_t i = 0; i < n_messages; i++) {
        if (messages[i]->kind == TD_MESSAGE_CALLERS) {
            follow_callers(finder, (const TdCallersMessage *)messages[i]);
        } else {
            windows[n_windows] = (const TdWindowMessage *)messages[i];
            in_stacks[n_windows] = callers_key(finder, windows[n_windows]);
            n_windows++;
        }
    }

    for (TdBy by = 0; by < TD_N_BY; by++)
        for (size_t i = 0; i < n_windows && profile->rows[by]; i++)
            keys->in[by][i] =
                in_stacks[i] == TD_NONE ? TD_NONE : row_key(profile->rows[by], by, windows[i]);
    for (size_t i = 0; i < n_windows && profile->stacks; i++)
        if (in_stacks[i] != TD_NONE)
            in_stacks[i] = descend(profile->stacks, in_stacks[i], windows[i]->leaf.place);
    return n_windows;
}
