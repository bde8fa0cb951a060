#include "profile/store/held.h"

#include "base/error.h"

typedef struct {
    uint64_t identity, content;
    uint32_t input; /* the profile that it is taken from */
} Recording;

typedef struct {
    uint32_t n_sources;
    uint32_t n_recordings; /* the distinct ones among them */
    bool redundant;
} Input;

struct TdHeld {
    GArray *recordings, *inputs;
    TdIndex by_identity;
    TdIndex by_content; /* for those of format 1, which have no identity */
    size_t n_redundant, n_sources;
};

TdHeld *td_held_new(void) {
    TdHeld *held = g_new0(TdHeld, 1);
    held->recordings = g_array_new(FALSE, FALSE, sizeof(Recording));
    held->inputs = g_array_new(FALSE, FALSE, sizeof(Input));
    return held;
}

void td_held_free(TdHeld *held) {
    g_array_unref(held->recordings);
    g_array_unref(held->inputs);
    td_index_clear(&held->by_identity);
    td_index_clear(&held->by_content);
    g_free(held);
}

/* A merge may add events and reorder them, so the totals are summed. 0 if it counted nothing. */
static uint64_t hash_content(const TdProfile *profile, const TdSource *source) {
    uint64_t sum = 0;
    for (size_t event = 0; event < profile->n_events; event++)
        sum += source->totals[event];
    return sum ? td_hash_mix(td_hash_mix(source->samples, source->duration), sum) : 0;
}

/* By identity, or by content where either lacks one. NULL for a new recording. */
static Recording *find(const TdHeld *held, const TdProfile *profile, const TdSource *source) {
    Recording *all = (Recording *)held->recordings->data;
    if (!all)
        return NULL;
    uint32_t at = source->identity ? td_index_get(&held->by_identity, source->identity) : TD_NONE;
    if (at != TD_NONE)
        return &all[at];
    uint64_t content = hash_content(profile, source);
    at = content ? td_index_get(&held->by_content, content) : TD_NONE;
    return at != TD_NONE && !(source->identity && all[at].identity) ? &all[at] : NULL;
}

static void take(TdHeld *held, const TdProfile *profile, const TdSource *source, uint32_t input) {
    Recording *known = find(held, profile, source);
    if (known && known->input == input)
        return;
    g_array_index(held->inputs, Input, input).n_recordings++;
    if (known) {
        known->input = input;
        return;
    }
    if (source->identity)
        td_index_set(&held->by_identity, source->identity, held->recordings->len);
    Recording fresh = {source->identity, hash_content(profile, source), input};
    td_index_set(&held->by_content, fresh.content, held->recordings->len);
    g_array_append_val(held->recordings, fresh);
}

static void make_redundant(TdHeld *held, uint32_t input) {
    g_array_index(held->inputs, Input, input).redundant = true;
    held->n_redundant++;
    held->n_sources -= g_array_index(held->inputs, Input, input).n_sources;
}

bool td_held_add(TdHeld *held, const TdProfile *profile, GError **error) {
    uint32_t input = held->inputs->len;
    g_array_append_vals(held->inputs, &(Input){.n_sources = profile->sources->len}, 1);
    held->n_sources += profile->sources->len;
    g_autoptr(GHashTable) holders = g_hash_table_new(NULL, NULL);
    const TdSource *sources = (const TdSource *)profile->sources->data;
    const char *shared = "";
    size_t n_known = 0, n_of_holders = 0;
    for (const TdSource *source = sources; source < sources + profile->sources->len; source++) {
        const Recording *known = find(held, profile, source);
        if (!known)
            continue;
        if (known->content != hash_content(profile, source))
            return td_fail(error, TD_ERROR_UNSUPPORTED,
                           "an earlier file holds the recording %s too, under another filter, so "
                           "samples may count twice",
                           source->name);
        shared = source->name;
        n_known++;
        if (g_hash_table_add(holders, GUINT_TO_POINTER(known->input)))
            n_of_holders += g_array_index(held->inputs, Input, known->input).n_recordings;
    }
    if (n_known == profile->sources->len) {
        make_redundant(held, input);
        return true;
    }
    /* It replaces the earlier inputs that it overlaps, which is right only if it holds them whole.
     */
    if (n_of_holders > n_known)
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "it and an earlier merge both hold the recording %s, which would count "
                       "twice, and each holds others; merge the ranks' own files instead",
                       shared);
    GHashTableIter each;
    g_hash_table_iter_init(&each, holders);
    for (void *holder; g_hash_table_iter_next(&each, &holder, NULL);)
        make_redundant(held, GPOINTER_TO_UINT(holder));
    for (size_t i = 0; i < profile->sources->len; i++)
        take(held, profile, &sources[i], input);
    return true;
}

bool td_held_is_redundant(const TdHeld *held, size_t index) {
    return g_array_index(held->inputs, Input, index).redundant;
}

size_t td_held_n_sources(const TdHeld *held) {
    return held->n_sources;
}

size_t td_held_n_redundant(const TdHeld *held) {
    return held->n_redundant;
}
