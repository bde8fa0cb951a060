#include "profile/load/naming.h"

#include "profile/code/addresses.h"
#include "profile/load/stacks.h"
#include "profile/parallel/classifier.h"
#include "profile/source_files.h"
#include "symbols/made_names.h"

enum {
    MOST_INLINED = 128,
    MOST_NESTED_LOOPS = 64, /* in the call tree; it takes the innermost */
};

/* The labels of one of the dimensions that come with each sample. */
typedef struct {
    TdDimension by;
    uint32_t last_label;
    uint64_t last_raw; /* at first, none that a sample can have */
    TdIndex labels;
} ValueNames;

struct TdNaming {
    TdProfile *profile;
    const TdLoadOptions *options;
    const TdFilter *filter;
    bool filters_frames, filters_leaves;
    bool wanted[TD_N_DIMENSIONS];
    bool leaf_lines;
    TdBodies *bodies;
    TdRoleFinder *roles;
    TdClassifier *classifier;
    GPtrArray *all; /* of TdNamedPlace */
    /* With `addresses`, a leaf's location leads to its number there, and here to its place. */
    GArray *addresses;
    GPtrArray *leaves;
    TdIndex shared_addresses; /* by the place's number */
    /* Places' numbers, by 64-bit hashes: a million collide once in 30 million runs. */
    TdIndex by_location;
    TdIndex by_names;
    ValueNames values[TD_N_SAMPLE_DIMENSIONS]; /* those that are wanted */
    size_t n_values;
    TdIndex with_evidence; /* lines, with their binary and file */
    TdIndex unnamed;       /* binaries already listed in the profile */
};

/* A location with its names. */
typedef struct {
    TdBinary *binary;
    const char *dso;
    const char *build_id;
    uint64_t offset; /* 0 unless locations are wanted, so that a function is one place */
    const TdNamedLoop *loop;
    size_t n_frames;
    TdSourceFrame frames[MOST_INLINED]; /* innermost first */
} Named;

TdNaming *td_naming_new(TdProfile *profile, const TdLoadOptions *options, const TdFilter *filter,
                        const TdRules *rules, GArray *addresses) {
    TdNaming *naming = g_new0(TdNaming, 1);
    naming->profile = profile;
    naming->options = options;
    naming->filter = filter;
    naming->bodies = td_bodies_new();
    naming->roles = td_role_finder_new(rules, naming->bodies);
    naming->classifier = td_classifier_new();
    naming->addresses = addresses;
    naming->leaves = g_ptr_array_new();
    bool filters_code = td_filters_choose_code(&options->filters);
    naming->filters_frames = filters_code && options->filters.any_frame;
    naming->filters_leaves = filters_code && !options->filters.any_frame;
    for (TdDimension by = 0; by < TD_N_DIMENSIONS; by++) {
        naming->wanted[by] = td_profile_has(profile, by);
        naming->leaf_lines |= naming->wanted[by] && (by == TD_BY_FILE || by == TD_BY_LINE);
        if (naming->wanted[by] && td_dimensions[by].source == TD_FROM_SAMPLE)
            naming->values[naming->n_values++] = (ValueNames){by, .last_raw = UINT64_MAX};
    }
    naming->all = g_ptr_array_new_with_free_func(g_free);
    return naming;
}

void td_naming_free(TdNaming *naming) {
    td_classifier_free(naming->classifier);
    td_role_finder_free(naming->roles);
    td_bodies_free(naming->bodies);
    g_ptr_array_unref(naming->leaves);
    g_ptr_array_unref(naming->all);
    td_index_clear(&naming->by_location);
    td_index_clear(&naming->by_names);
    td_index_clear(&naming->shared_addresses);
    for (size_t i = 0; i < naming->n_values; i++)
        td_index_clear(&naming->values[i].labels);
    td_index_clear(&naming->with_evidence);
    td_index_clear(&naming->unnamed);
    g_free(naming);
}

/* Only a leaf has rows, and so needs its source line, which costs far more than its function. */
static void resolve(const TdNaming *naming, TdLocation location, bool is_leaf, Named *named) {
    bool lines = naming->options->parts.frames == TD_BY_LINE || (is_leaf && naming->leaf_lines);
    TdDetail detail =
        (lines ? TD_DETAIL_LINES : 0) | (naming->options->inlined ? TD_DETAIL_INLINES : 0);
    named->binary = location.binary;
    bool located = is_leaf && naming->wanted[TD_BY_LOCATION] && location.binary &&
                   td_binary_is_file(location.binary);
    named->build_id = located ? td_binary_build_id(location.binary) : NULL;
    named->offset = located ? location.offset : 0;
    bool loops =
        naming->options->parts.frames == TD_BY_LOOP || (is_leaf && naming->wanted[TD_BY_LOOP]);
    uint32_t instruction = 0;
    TdBody *body = loops ? td_body_at(naming->bodies, location, &instruction) : NULL;
    named->loop = body ? td_body_loop(body, td_code_loop_of(body->code, instruction)) : NULL;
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
    uint64_t hash = td_hash_mix((uintptr_t)named->dso, (uintptr_t)named->loop + is_leaf);
    hash = td_hash_mix(hash ^ (uintptr_t)named->build_id, named->offset);
    for (size_t i = 0; i < named->n_frames; i++) {
        const TdSourceFrame *frame = &named->frames[i];
        hash = td_hash_mix(hash ^ (uintptr_t)frame->symbol, (uintptr_t)frame->unit);
        hash = td_hash_mix(hash ^ (uintptr_t)frame->file, frame->line);
    }
    return hash;
}

static TdLabel label_as(TdDimension by, const Named *named, size_t depth) {
    const TdSourceFrame *frame = &named->frames[depth];
    TdLabel whole = {frame->symbol,
                     frame->unit,
                     named->dso,
                     frame->file,
                     .build_id = named->build_id,
                     .offset = named->offset,
                     .number = (int32_t)frame->line};
    return td_label_as(by, &whole);
}

static uint32_t intern_as(TdNaming *naming, TdDimension by, const Named *named, size_t depth) {
    TdLabel label = label_as(by, named, depth);
    return td_labels_intern(naming->profile->labels, &label);
}

/* A loop belongs to the compiled function, whatever was inlined there. */
static uint32_t intern_loop(TdNaming *naming, const Named *named, const TdNamedLoop *loop) {
    TdLabel label = td_loop_label(&named->frames[named->n_frames - 1], named->dso, loop);
    return td_labels_intern(naming->profile->labels, &label);
}

static bool passes_filter(const TdNaming *naming, const Named *named, size_t depth) {
    TdLabel function = label_as(TD_BY_FUNCTION, named, depth);
    return td_filter_keeps_label(naming->filter, TD_BY_FUNCTION, &function);
}

static void list_unnamed(TdNaming *naming, const Named *named) {
    if (!named->binary || td_index_get(&naming->unnamed, (uintptr_t)named->binary) != TD_NONE)
        return;
    td_index_set(&naming->unnamed, (uintptr_t)named->binary, 0);
    TdUnnamedBinary unnamed = {intern_as(naming, TD_BY_DSO, named, 0),
                               td_binary_status(named->binary)};
    g_array_append_val(naming->profile->unnamed, unnamed);
}

static void find_rows(TdNaming *naming, const Named *named, TdNamedPlace *place) {
    for (TdDimension by = 0; by < TD_N_DIMENSIONS; by++)
        if (naming->wanted[by] && td_dimensions[by].source == TD_FROM_CODE)
            place->rows[by].label = by == TD_BY_LOOP ? intern_loop(naming, named, named->loop)
                                                     : intern_as(naming, by, named, 0);
    if (!named->frames[0].symbol || td_symbol_address(named->frames[0].symbol, named->dso))
        list_unnamed(naming, named);
}

static void add_loop_frames(TdNaming *naming, const Named *named, TdNamedPlace *place,
                            size_t n_loops) {
    place->n_frames = 1 + n_loops;
    place->frames[0] = intern_loop(naming, named, NULL);
    for (const TdNamedLoop *loop = named->loop; n_loops > 0; loop = loop->parent)
        place->frames[n_loops--] = intern_loop(naming, named, loop);
}

static TdNamedPlace *place_new(TdNaming *naming, const Named *named, bool is_leaf) {
    size_t room = named->n_frames + (named->loop ? MIN(named->loop->depth, MOST_NESTED_LOOPS) : 0);
    TdNamedPlace *place = g_malloc0(sizeof *place + room * sizeof *place->frames);
    for (TdDimension by = 0; by < TD_N_DIMENSIONS; by++)
        place->rows[by].label = place->rows[by].key = TD_NONE;
    if (is_leaf && (!naming->filters_leaves || passes_filter(naming, named, 0)))
        find_rows(naming, named, place);

    TdDimension frame_kind = naming->options->parts.frames;
    if (frame_kind == TD_BY_LOOP) {
        if (!naming->filters_frames || passes_filter(naming, named, named->n_frames - 1))
            add_loop_frames(naming, named, place, room - named->n_frames);
        return place;
    }
    for (size_t depth = named->n_frames; depth-- > 0;)
        if (!naming->filters_frames || passes_filter(naming, named, depth))
            place->frames[place->n_frames++] = intern_as(naming, frame_kind, named, depth);
    return place;
}

/* Evidence takes in the lines around, which then need none of their own. */
static void keep_evidence(TdNaming *naming, TdLocation location, TdSourceFrame frame) {
    uint64_t file = td_hash_mix((uintptr_t)location.binary, (uintptr_t)frame.file);
    if (!frame.file ||
        td_index_get(&naming->with_evidence, td_hash_mix(file, frame.line)) != TD_NONE)
        return;
    td_index_set(&naming->with_evidence, td_hash_mix(file, frame.line), 0);
    td_binary_resolve(location.binary, location.offset, TD_DETAIL_LINES | TD_DETAIL_EVIDENCE,
                      &frame, 1);
    if (!frame.evidence)
        return;
    TdSourceEvidence evidence = *frame.evidence;
    if (!naming->options->parts.source_positions)
        evidence.n_positions = 0;
    td_source_files_add_evidence(naming->profile->source_files, frame.file, &evidence);
    for (size_t i = 0; i < frame.evidence->n_positions; i++)
        td_index_set(&naming->with_evidence, td_hash_mix(file, frame.evidence->positions[i].line),
                     0);
}

static G_GNUC_NO_INLINE uint32_t name_location(TdNaming *naming, TdLocation location,
                                               bool is_leaf) {
    Named named;
    resolve(naming, location, is_leaf, &named);
    /* Outside every binary, the offset is the mode, on which the role depends. */
    uint64_t hash = hash_names(&named, is_leaf) + (location.binary ? 0 : location.offset);
    uint32_t number = td_index_get(&naming->by_names, hash);
    if (number == TD_NONE) {
        number = naming->all->len;
        TdNamedPlace *place = place_new(naming, &named, is_leaf);
        place->role =
            td_find_role(naming->roles, location, named.frames[named.n_frames - 1].symbol);
        g_ptr_array_add(naming->all, place);
        if (naming->options->parts.source_evidence && place->rows[TD_BY_LINE].label != TD_NONE)
            keep_evidence(naming, location, named.frames[0]);
        td_index_set(&naming->by_names, hash, number);
    }
    return number;
}

static uint64_t hash_location(TdLocation location, bool is_leaf) {
    return td_hash_mix((uintptr_t)location.binary + is_leaf, location.offset);
}

static inline void name_site(TdNaming *naming, TdSite *site, bool is_leaf) {
    uint64_t hash = hash_location(site->location, is_leaf);
    uint32_t number = td_index_get(&naming->by_location, hash);
    if (number == TD_NONE) {
        number = name_location(naming, site->location, is_leaf);
        td_index_set(&naming->by_location, hash, number);
    }
    site->place = naming->all->pdata[number];
}

/* Where there is no file to decode, one address stands for all that have its names. */
static G_GNUC_NO_INLINE uint32_t add_address(TdNaming *naming, TdLocation location) {
    uint32_t number = name_location(naming, location, true);
    bool shares = !location.binary || !td_binary_is_file(location.binary);
    uint32_t address = shares ? td_index_get(&naming->shared_addresses, number) : TD_NONE;
    if (address != TD_NONE)
        return address;
    address = naming->addresses->len;
    TdNamedPlace *place = naming->all->pdata[number];
    g_ptr_array_add(naming->leaves, place);
    g_array_append_vals(naming->addresses,
                        &(TdAddress){location, place->rows[TD_BY_FUNCTION].label}, 1);
    if (shares)
        td_index_set(&naming->shared_addresses, number, address);
    return address;
}

static void name_address(TdNaming *naming, TdWindowMessage *window) {
    uint64_t hash = hash_location(window->leaf.location, true);
    window->address = td_index_get(&naming->by_location, hash);
    if (window->address == TD_NONE) {
        window->address = add_address(naming, window->leaf.location);
        td_index_set(&naming->by_location, hash, window->address);
    }
    td_prefetch(&naming->leaves->pdata[window->address]);
}

const TdNamedPlace *td_naming_place(TdNaming *naming, TdLocation location) {
    uint32_t address = td_index_get(&naming->by_location, hash_location(location, true));
    if (address != TD_NONE)
        return naming->leaves->pdata[address];
    uint32_t number = name_location(naming, location, true);
    return naming->all->pdata[number];
}

TdBodies *td_naming_bodies(const TdNaming *naming) {
    return naming->bodies;
}

static G_GNUC_NO_INLINE uint32_t add_value(TdNaming *naming, ValueNames *names, uint32_t raw) {
    TdLabel whole = {.comm = names->by == TD_BY_COMMAND ? g_quark_to_string(raw) : NULL,
                     .kind = names->by == TD_BY_ACTIVITY ? td_activity_name(raw) : NULL,
                     .origin = TD_UNNAMED_TASK,
                     .number = (int32_t)raw};
    TdLabel label = td_label_as(names->by, &whole);
    uint32_t number = td_labels_intern(naming->profile->labels, &label);
    td_index_set(&names->labels, raw, number);
    return number;
}

static void name_value(TdNaming *naming, ValueNames *names, TdSampleValue *value) {
    if (value->raw != names->last_raw) {
        names->last_raw = value->raw;
        names->last_label = td_index_get(&names->labels, value->raw);
        if (names->last_label == TD_NONE)
            names->last_label = add_value(naming, names, value->raw);
    }
    value->label = names->last_label;
}

static void name_window(TdNaming *naming, TdWindowMessage *window) {
    window->activity = td_classify_window(naming->classifier, window);
    TD_SAMPLE_VALUE(window, TD_BY_ACTIVITY).raw = window->activity;
    if (naming->filters_leaves && window->leaf.place->rows[TD_BY_FUNCTION].label == TD_NONE) {
        window->kept = false;
        return;
    }
    for (ValueNames *names = naming->values; names < naming->values + naming->n_values; names++)
        name_value(naming, names, &TD_SAMPLE_VALUE(window, names->by));
}

static void prefetch_callers(const TdNaming *naming, const TdCallersMessage *callers) {
    for (uint32_t i = 0; i < callers->n_fresh; i++)
        td_index_prefetch(&naming->by_location, hash_location(callers->fresh[i].location, false));
}

static void name_callers(TdNaming *naming, TdCallersMessage *callers) {
    for (uint32_t i = 0; i < callers->n_fresh; i++) {
        name_site(naming, &callers->fresh[i], false);
        td_prefetch(&callers->fresh[i].place->n_frames);
    }
}

/* The tables are larger than the caches, so each step starts to fetch what the next will read. */
void td_naming_handle(void *receiver, TdMessage *const *messages, size_t n_messages) {
    TdNaming *naming = receiver;
    TdWindowMessage *windows[TD_BATCH_MESSAGES];
    TdCallersMessage *callers[TD_BATCH_MESSAGES];
    size_t n_windows = 0, n_callers = 0;
    for (size_t i = 0; i < n_messages; i++) {
        windows[n_windows] = (TdWindowMessage *)messages[i];
        callers[n_callers] = (TdCallersMessage *)messages[i];
        n_callers += messages[i]->kind == TD_MESSAGE_CALLERS;
        n_windows += messages[i]->kind == TD_MESSAGE_WINDOW;
    }
    for (size_t i = 0; i < n_windows; i++)
        td_index_prefetch(&naming->by_location, hash_location(windows[i]->leaf.location, true));
    for (size_t i = 0; i < n_callers; i++)
        prefetch_callers(naming, callers[i]);
    for (size_t i = 0; i < n_windows; i++) {
        if (windows[i]->kept && naming->addresses)
            name_address(naming, windows[i]);
        else if (windows[i]->kept)
            name_site(naming, &windows[i]->leaf, true);
    }
    for (size_t i = 0; i < n_callers; i++)
        name_callers(naming, callers[i]);
    for (size_t i = 0; i < n_windows; i++) {
        if (!windows[i]->kept)
            continue;
        if (naming->addresses)
            windows[i]->leaf.place = naming->leaves->pdata[windows[i]->address];
        td_prefetch(windows[i]->leaf.place);
        td_prefetch(&windows[i]->leaf.place->n_frames);
    }
    for (size_t i = 0; i < n_messages; i++) {
        if (messages[i]->kind == TD_MESSAGE_CALLERS)
            td_classify_callers(naming->classifier, (TdCallersMessage *)messages[i]);
        else if (messages[i]->kind == TD_MESSAGE_WINDOW && ((TdWindowMessage *)messages[i])->kept)
            name_window(naming, (TdWindowMessage *)messages[i]);
    }
}
