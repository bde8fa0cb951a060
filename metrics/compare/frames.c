#include "metrics/compare/frames.h"

#include "metrics/compare/matcher.h"

/* Gives the functions of two call trees numbers that are equal where they match. */
typedef struct {
    TdProfile *const *profiles;
    TdMatcher *matcher;
    GHashTable *numbers; /* from keys */
    TdIndex known;       /* from a tree and one of its functions */
} Functions;

static uint32_t number_of_label(Functions *functions, uint32_t tree, const TdLabel *label) {
    g_autofree char *key = td_matcher_key(functions->matcher, tree, label);
    if (!g_hash_table_contains(functions->numbers, key))
        g_hash_table_insert(functions->numbers, g_strdup(key),
                            GUINT_TO_POINTER(g_hash_table_size(functions->numbers)));
    return GPOINTER_TO_UINT(g_hash_table_lookup(functions->numbers, key));
}

static uint32_t number_of(Functions *functions, uint32_t tree, const TdFrame *frame) {
    const TdLabel *label = td_labels_get(functions->profiles[tree]->labels, frame->function);
    /* Without stacks, these frames are binaries, whose names may have changed. */
    if (frame->depth == 1 && !td_profile_stacks(functions->profiles[tree]))
        return number_of_label(functions, tree, &(TdLabel){.dso = label->dso});
    uint64_t function = td_pair_key(tree, frame->function);
    if (td_index_get(&functions->known, function) == TD_NONE)
        td_index_set(&functions->known, function, number_of_label(functions, tree, label));
    return td_index_get(&functions->known, function);
}

uint32_t *td_match_frames(const TdCore *const cores[2], TdProfile *const profiles[2]) {
    const TdCore *before = cores[0], *after = cores[1];
    size_t n_before = 0, n_after = 0;
    const TdFrame *earlier = before ? td_core_frames(before, &n_before) : NULL;
    const TdFrame *frames = after ? td_core_frames(after, &n_after) : NULL;
    g_autoptr(TdMatcher) matcher = td_matcher_new(profiles, 2, TD_BY_FUNCTION, true);
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Functions functions = {profiles, matcher, numbers, {0}};

    TdIndex children = {0}; /* the first run's frames, by parent and function */
    for (uint32_t i = 1; i < n_before; i++) {
        uint32_t function = number_of(&functions, 0, &earlier[i]);
        td_index_set(&children, td_pair_key(earlier[i].parent, function), i);
    }
    uint32_t *matches = g_new(uint32_t, n_after + 1);
    matches[0] = n_before > 0 ? 0 : TD_NONE;
    for (uint32_t i = 1; i < n_after; i++) {
        uint32_t function = number_of(&functions, 1, &frames[i]);
        matches[i] = td_index_get(&children, td_pair_key(matches[frames[i].parent], function));
    }
    td_index_clear(&children);
    td_index_clear(&functions.known);
    return matches;
}
