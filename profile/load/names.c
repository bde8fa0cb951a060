/* Each step goes through the whole batch before the next begins, and starts to fetch what the next
 * will read: the tables are larger than the caches. */
#include "profile/load/names.h"

#include "profile/load/places.h"

#include <string.h>

/* One caller of the last chain. */
typedef struct {
    const TdPlace *place;
    uint32_t key;
} Step;

struct TdNames {
    TdTally *stacks; /* or NULL */
    TdPlaces *places;
    GArray *path; /* of Step, from the root */
    uint32_t chain_keys[TD_N_CHAINS];
};

TdNames *td_names_new(TdProfile *profile, const TdLoadOptions *options, const TdFilter *filter) {
    TdNames *names = g_new0(TdNames, 1);
    names->stacks = profile->stacks;
    names->places = td_places_new(profile, options, filter);
    names->path = g_array_new(FALSE, TRUE, sizeof(Step));
    return names;
}

void td_names_free(TdNames *names) {
    td_places_free(names->places);
    g_array_unref(names->path);
    g_free(names);
}

static void prefetch_places(const TdNames *names, const TdMessage *message) {
    if (message->kind == TD_MESSAGE_CALLERS) {
        const TdCallersMessage *callers = (const TdCallersMessage *)message;
        for (uint32_t i = 0; i < callers->n_fresh; i++)
            td_places_prefetch(names->places, callers->fresh[i], false);
    } else {
        const TdWindowMessage *window = (const TdWindowMessage *)message;
        td_places_prefetch(names->places, window->leaf, true);
        __builtin_prefetch(&names->chain_keys[window->callers % TD_N_CHAINS]);
    }
}

/* The call tree's key for `place` called from `key`. */
static uint32_t descend(TdNames *names, uint32_t key, const TdPlace *place) {
    for (uint32_t i = 0; i < place->n_frames; i++)
        key = td_tally_key(names->stacks, key, place->frames[i]);
    return key;
}

static void follow_callers(TdNames *names, const TdCallersMessage *callers) {
    size_t depth = callers->n_shared + callers->n_fresh;
    if (depth + 2 > names->path->len)
        g_array_set_size(names->path, depth + 2);
    Step *step = &g_array_index(names->path, Step, callers->n_shared);
    for (uint32_t i = 0; i < callers->n_fresh; i++, step++) {
        const TdPlace *place = td_places_find(names->places, callers->fresh[i], false);
        /* Another address in the same function leads to the same key. */
        if (place != step[1].place) {
            step[1] = (Step){place, descend(names, step->key, place)};
            step[2].place = NULL;
        }
    }
    names->chain_keys[callers->number] = step->key;
}

/* Leaves the callers' key where the window's own belongs. NULL if a filter drops the window. */
static const TdPlace *find_leaf(TdNames *names, const TdWindowMessage *window, TdKeys *keys) {
    const TdPlace *leaf = window->kept ? td_places_find(names->places, window->leaf, true) : NULL;
    if (!leaf || leaf->keys[TD_BY_FUNCTION] == TD_NONE)
        return NULL;
    uint32_t caller =
        window->callers == TD_NONE ? TD_TALLY_ROOT : names->chain_keys[window->callers];
    /* A filter on frames has left none. */
    if (leaf->n_frames == 0 && caller == TD_TALLY_ROOT)
        return NULL;
    memcpy(keys->of, leaf->keys, sizeof leaf->keys);
    keys->of[TD_KEY_IN_STACKS] = caller;
    if (names->stacks && leaf->n_frames)
        td_tally_prefetch_key(names->stacks, caller, leaf->frames[0]);
    return leaf;
}

void td_names_place(TdNames *names, const TdMessage *const *messages, size_t n_messages,
                    TdKeys *keys) {
    for (size_t i = 0; i < n_messages; i++)
        prefetch_places(names, messages[i]);

    const TdPlace *leaves[TD_BATCH_MESSAGES];
    size_t n_windows = 0;
    memset(keys, 0xff, n_messages * sizeof *keys);
    for (size_t i = 0; i < n_messages; i++) {
        if (messages[i]->kind == TD_MESSAGE_CALLERS) {
            follow_callers(names, (const TdCallersMessage *)messages[i]);
        } else {
            leaves[n_windows] =
                find_leaf(names, (const TdWindowMessage *)messages[i], &keys[n_windows]);
            n_windows++;
        }
    }

    for (size_t i = 0; i < n_windows && names->stacks; i++)
        if (leaves[i])
            keys[i].of[TD_KEY_IN_STACKS] = descend(names, keys[i].of[TD_KEY_IN_STACKS], leaves[i]);
}
