#include "profile/load/places.h"

#include "profile/load/stacks.h"

enum {
    MOST_INLINED = 128
};

struct TdPlaces {
    TdProfile *profile;
    const TdLoadOptions *options;
    const TdFilter *filter;
    bool filters_frames;
    GPtrArray *all; /* of TdPlace */
    /* Places' numbers, by 64-bit hashes: a million collide once in 30 million runs. */
    TdIndex by_location;
    TdIndex by_names;
    TdIndex unnamed; /* binaries already listed in the profile */
};

/* A location with its names. */
typedef struct {
    TdBinary *binary;
    const char *dso;
    size_t n_frames;
    TdSourceFrame frames[MOST_INLINED]; /* innermost first */
} Named;

TdPlaces *td_places_new(TdProfile *profile, const TdLoadOptions *options, const TdFilter *filter) {
    TdPlaces *places = g_new0(TdPlaces, 1);
    places->profile = profile;
    places->options = options;
    places->filter = filter;
    places->filters_frames =
        options->filters.any_frame && (options->filters.dsos || options->filters.symbols);
    places->all = g_ptr_array_new_with_free_func(g_free);
    return places;
}

void td_places_free(TdPlaces *places) {
    g_ptr_array_unref(places->all);
    td_index_clear(&places->by_location);
    td_index_clear(&places->by_names);
    td_index_clear(&places->unnamed);
    g_free(places);
}

static void resolve(const TdPlaces *places, TdLocation location, bool is_leaf, Named *named) {
    TdTally *const *rows = places->profile->rows;
    bool lines =
        places->options->stack_lines || (is_leaf && (rows[TD_BY_FILE] || rows[TD_BY_LINE]));
    TdDetail detail =
        (lines ? TD_DETAIL_LINES : 0) | (places->options->inlined ? TD_DETAIL_INLINES : 0);
    named->binary = location.binary;
    if (location.binary) {
        named->dso = td_binary_path(location.binary);
        named->n_frames = td_binary_resolve(location.binary, location.offset, detail, named->frames,
                                            MOST_INLINED);
    } else {
        named->dso = td_region_name(location);
        named->n_frames = 1;
        named->frames[0] = (TdSourceFrame){
            .symbol = location.offset == TD_BEFORE_SWITCH.offset ? "[before a task switch]" : NULL};
    }
}

/* The strings live as long as their binary, so their addresses will do. */
static uint64_t hash_names(const Named *named, bool is_leaf) {
    uint64_t hash = td_hash_mix((uintptr_t)named->dso, is_leaf);
    for (size_t i = 0; i < named->n_frames; i++) {
        const TdSourceFrame *frame = &named->frames[i];
        hash = td_hash_mix(hash ^ (uintptr_t)frame->symbol, (uintptr_t)frame->unit);
        hash = td_hash_mix(hash ^ (uintptr_t)frame->file, frame->line);
    }
    return hash;
}

static TdLabel label_as(TdBy by, const Named *named, size_t depth) {
    const TdSourceFrame *frame = &named->frames[depth];
    TdLabel whole = {frame->symbol, frame->unit, named->dso, frame->file,
                     .number = (int32_t)frame->line};
    return td_label_as(by, &whole);
}

static uint32_t intern_as(TdPlaces *places, TdBy by, const Named *named, size_t depth) {
    TdLabel label = label_as(by, named, depth);
    return td_labels_intern(places->profile->labels, &label);
}

static bool passes_filter(const TdPlaces *places, const Named *named, size_t depth) {
    TdLabel function = label_as(TD_BY_FUNCTION, named, depth);
    return td_filter_keeps_function(places->filter, &function);
}

static void list_unnamed(TdPlaces *places, const Named *named) {
    if (!named->binary || td_index_get(&places->unnamed, (uintptr_t)named->binary) != TD_NONE)
        return;
    td_index_set(&places->unnamed, (uintptr_t)named->binary, 0);
    TdUnnamedBinary unnamed = {intern_as(places, TD_BY_DSO, named, 0),
                               td_binary_status(named->binary)};
    g_array_append_val(places->profile->unnamed, unnamed);
}

static void find_rows(TdPlaces *places, const Named *named, TdPlace *place) {
    static const TdBy kinds[] = {TD_BY_FUNCTION, TD_BY_DSO, TD_BY_FILE, TD_BY_LINE};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        TdTally *tally = places->profile->rows[kinds[i]];
        if (tally)
            place->keys[kinds[i]] =
                td_tally_key(tally, TD_TALLY_ROOT, intern_as(places, kinds[i], named, 0));
    }
    if (!named->frames[0].symbol)
        list_unnamed(places, named);
}

static TdPlace *place_new(TdPlaces *places, const Named *named, bool is_leaf) {
    TdPlace *place = g_malloc0(sizeof *place + named->n_frames * sizeof *place->frames);
    for (TdBy by = 0; by < TD_N_BY; by++)
        place->keys[by] = TD_NONE;
    if (is_leaf && (places->filters_frames || passes_filter(places, named, 0)))
        find_rows(places, named, place);

    TdBy frame_kind = places->options->stack_lines ? TD_BY_LINE : TD_BY_FUNCTION;
    for (size_t depth = named->n_frames; depth-- > 0;)
        if (!places->filters_frames || passes_filter(places, named, depth))
            place->frames[place->n_frames++] = intern_as(places, frame_kind, named, depth);
    return place;
}

static G_GNUC_NO_INLINE uint32_t name_location(TdPlaces *places, TdLocation location,
                                               bool is_leaf) {
    Named named;
    resolve(places, location, is_leaf, &named);
    uint64_t hash = hash_names(&named, is_leaf);
    uint32_t number = td_index_get(&places->by_names, hash);
    if (number == TD_NONE) {
        number = places->all->len;
        g_ptr_array_add(places->all, place_new(places, &named, is_leaf));
        td_index_set(&places->by_names, hash, number);
    }
    return number;
}

static uint64_t hash_location(TdLocation location, bool is_leaf) {
    return td_hash_mix((uintptr_t)location.binary + is_leaf, location.offset);
}

const TdPlace *td_places_find(TdPlaces *places, TdLocation location, bool is_leaf) {
    uint64_t hash = hash_location(location, is_leaf);
    uint32_t number = td_index_get(&places->by_location, hash);
    if (number == TD_NONE) {
        number = name_location(places, location, is_leaf);
        td_index_set(&places->by_location, hash, number);
    }
    return places->all->pdata[number];
}

void td_places_prefetch(const TdPlaces *places, TdLocation location, bool is_leaf) {
    td_index_prefetch(&places->by_location, hash_location(location, is_leaf));
}
