#include "profile/load/names.h"

enum {
    MOST_INLINED = 128
};

/* The kinds of row that an address decides. */
static const TdBy site_kinds[] = {TD_BY_FUNCTION, TD_BY_DSO, TD_BY_FILE, TD_BY_LINE};

/* Named when first needed, since lines cost far more than functions and callers seldom need them.
 */
typedef struct {
    TdLocation location;
    const char *dso;
    uint32_t first_frame; /* in `frames`; TD_NONE until it is first on a stack */
    uint16_t n_frames;
    bool placed;                             /* `keys` is set */
    uint32_t keys[G_N_ELEMENTS(site_kinds)]; /* TD_NONE where filtered out or not kept */
} Site;

struct TdNames {
    TdProfile *profile;
    const TdLoadOptions *options;
    const TdFilter *filter;
    bool filters_frames;
    GArray *sites;     /* of Site */
    GArray *frames;    /* of uint32_t: labels for the call tree, innermost first */
    GArray *path;      /* of uint32_t: the call tree's keys along the last chain, from the root */
    TdIndex by_symbol; /* spares hashing a long name for each address in its function */
    TdIndex verdicts;  /* the filter's, by function label */
    TdIndex unnamed;   /* binaries already listed in the profile */
    uint32_t chain_keys[TD_N_CHAINS];
};

TdNames *td_names_new(TdProfile *profile, const TdLoadOptions *options, const TdFilter *filter) {
    TdNames *names = g_new0(TdNames, 1);
    names->profile = profile;
    names->options = options;
    names->filter = filter;
    names->filters_frames =
        options->filters.any_frame && (options->filters.dsos || options->filters.symbols);
    names->sites = g_array_new(FALSE, FALSE, sizeof(Site));
    names->frames = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    names->path = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    return names;
}

void td_names_free(TdNames *names) {
    g_array_unref(names->sites);
    g_array_unref(names->frames);
    g_array_unref(names->path);
    td_index_clear(&names->by_symbol);
    td_index_clear(&names->verdicts);
    td_index_clear(&names->unnamed);
    g_free(names);
}

void td_names_add_site(TdNames *names, const TdSiteMessage *message) {
    TdBinary *binary = message->location.binary;
    Site site = {
        .location = message->location,
        .dso = binary ? td_binary_path(binary) : message->region,
        .first_frame = TD_NONE,
    };
    g_array_append_val(names->sites, site);
}

static size_t resolve(const TdNames *names, const Site *site, bool lines, TdSourceFrame *frames) {
    frames[0] = (TdSourceFrame){0};
    if (!site->location.binary)
        return 1;
    TdDetail detail =
        (lines ? TD_DETAIL_LINES : 0) | (names->options->inlined ? TD_DETAIL_INLINES : 0);
    return td_binary_resolve(site->location.binary, site->location.offset, detail, frames,
                             MOST_INLINED);
}

static uint32_t label_of(TdNames *names, TdBy by, const char *dso, const TdSourceFrame *frame) {
    TdLabel whole = {frame->symbol, frame->unit, dso, frame->file, .number = (int32_t)frame->line};
    TdLabel label = td_label_as(by, &whole);
    if (by != TD_BY_FUNCTION)
        return td_labels_intern(names->profile->labels, &label);

    uint64_t key =
        td_hash_mix(td_hash_mix((uintptr_t)label.symbol, (uintptr_t)label.unit), (uintptr_t)dso);
    uint32_t number = td_index_get(&names->by_symbol, key);
    if (number == TD_NONE) {
        number = td_labels_intern(names->profile->labels, &label);
        td_index_set(&names->by_symbol, key, number);
    }
    return number;
}

static bool passes_filter(TdNames *names, const char *dso, const TdSourceFrame *frame) {
    uint32_t label = label_of(names, TD_BY_FUNCTION, dso, frame);
    uint32_t verdict = td_index_get(&names->verdicts, label);
    if (verdict == TD_NONE) {
        verdict =
            td_filter_keeps_function(names->filter, td_labels_get(names->profile->labels, label));
        td_index_set(&names->verdicts, label, verdict);
    }
    return verdict;
}

static void name_frames(TdNames *names, Site *site) {
    TdSourceFrame frames[MOST_INLINED];
    bool lines = names->options->stack_lines;
    size_t n_frames = resolve(names, site, lines, frames);
    site->first_frame = names->frames->len;
    for (size_t i = 0; i < n_frames; i++) {
        if (names->filters_frames && !passes_filter(names, site->dso, &frames[i]))
            continue;
        uint32_t label =
            label_of(names, lines ? TD_BY_LINE : TD_BY_FUNCTION, site->dso, &frames[i]);
        g_array_append_val(names->frames, label);
        site->n_frames++;
    }
}

/* The call tree's key for `site` called from `key`. */
static uint32_t descend(TdNames *names, uint32_t key, Site *site) {
    if (site->first_frame == TD_NONE)
        name_frames(names, site);
    for (uint32_t i = site->n_frames; i-- > 0;)
        key = td_tally_key(names->profile->stacks, key,
                           g_array_index(names->frames, uint32_t, site->first_frame + i));
    return key;
}

void td_names_add_callers(TdNames *names, const TdCallersMessage *callers) {
    size_t depth = callers->n_shared + callers->n_sites;
    if (depth >= names->path->len)
        g_array_set_size(names->path, depth + 1);
    uint32_t *path = &g_array_index(names->path, uint32_t, callers->n_shared);
    for (uint32_t i = 0; i < callers->n_sites; i++)
        path[i + 1] =
            descend(names, path[i], &g_array_index(names->sites, Site, callers->sites[i]));
    names->chain_keys[callers->number] = path[callers->n_sites];
}

static void list_unnamed(TdNames *names, const Site *site) {
    TdBinary *binary = site->location.binary;
    if (!binary || td_index_get(&names->unnamed, (uintptr_t)binary) != TD_NONE)
        return;
    td_index_set(&names->unnamed, (uintptr_t)binary, 0);
    TdUnnamedBinary unnamed = {label_of(names, TD_BY_DSO, site->dso, &(TdSourceFrame){0}),
                               td_binary_status(binary)};
    g_array_append_val(names->profile->unnamed, unnamed);
}

static void place_site(TdNames *names, Site *site) {
    TdTally *const *rows = names->profile->rows;
    TdSourceFrame frames[MOST_INLINED];
    resolve(names, site, rows[TD_BY_FILE] || rows[TD_BY_LINE], frames);
    bool kept = names->filters_frames || passes_filter(names, site->dso, frames);
    for (size_t i = 0; i < G_N_ELEMENTS(site_kinds); i++) {
        TdBy by = site_kinds[i];
        site->keys[i] = kept && rows[by] ? td_tally_key(rows[by], TD_TALLY_ROOT,
                                                        label_of(names, by, site->dso, frames))
                                         : TD_NONE;
    }
    if (kept && !frames[0].symbol)
        list_unnamed(names, site);
    site->placed = true;
}

bool td_names_place(TdNames *names, const TdWindowMessage *window, uint32_t keys[TD_N_BY],
                    uint32_t *stack_key) {
    Site *site = &g_array_index(names->sites, Site, window->leaf);
    if (!site->placed)
        place_site(names, site);
    if (site->keys[0] == TD_NONE)
        return false;
    if (names->profile->stacks) {
        uint32_t key =
            window->callers == TD_NONE ? TD_TALLY_ROOT : names->chain_keys[window->callers];
        key = descend(names, key, site);
        if (key == TD_TALLY_ROOT)
            return false;
        *stack_key = key;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(site_kinds); i++)
        keys[site_kinds[i]] = site->keys[i];
    return true;
}
