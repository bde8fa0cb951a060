/* How a call tree changed. Its frames get the same significance test as rows. */
#include "base/index.h"
#include "metrics/compare/frames.h"
#include "metrics/compare/significance.h"

struct TdFrameChanges {
    const TdComparedCore *core;
    size_t run;
    bool of_functions;
    const TdFrame *frames;
    size_t n_frames;
    uint32_t *matches; /* for each frame, the first run's with the same path, or TD_NONE */
    TdIndex functions; /* with `of_functions`: the first run's, by the later run's */
    GHashTable *keys;  /* from a frame to the key of its test, which frames may share */
    GHashTable *cells; /* by key */
    TdComparedRow *rows;
    size_t n_rows;
};

static void *function_key(const TdFrameChanges *changes, uint32_t frame) {
    const TdCore *core = changes->core->cores[changes->run];
    return (void *)td_core_function(core, changes->frames[frame].function)->label;
}

static uint32_t *match_frames(const TdFrameChanges *changes, const TdCore *core,
                              TdProfile *profile) {
    return td_match_frames((const TdCore *[]){core, changes->core->cores[changes->run]},
                           (TdProfile *[]){profile, changes->core->runs[changes->run].profile});
}

/* A frame that only calls one other in both runs shares that one's test. Children come later than
 * their parents, so the loop meets them first. */
static void choose_frames(TdFrameChanges *changes) {
    size_t n_earlier = 0;
    const TdFrame *frames = changes->frames;
    const TdFrame *earlier = td_core_frames(changes->core->cores[0], &n_earlier);
    uint64_t least = td_least_estimated_weight(frames, changes->n_frames);
    for (uint32_t frame = changes->n_frames; frame-- > 1;) {
        uint32_t match = changes->matches[frame], child = frames[frame].first_child;
        if (match == TD_NONE || (!changes->of_functions && frames[frame].weight < least))
            continue;
        void *key = GUINT_TO_POINTER(frame);
        if (changes->of_functions)
            key = function_key(changes, frame);
        else if (td_frame_passes_through(frames, frame) &&
                 td_frame_passes_through(earlier, match) && changes->matches[child] != TD_NONE)
            key = g_hash_table_lookup(changes->keys, GUINT_TO_POINTER(child));
        g_hash_table_insert(changes->keys, GUINT_TO_POINTER(frame), key);
    }
}

static GHashTable *key_rows(const TdCore *core, TdProfile *profile, G_GNUC_UNUSED size_t run,
                            void *data) {
    const TdFrameChanges *changes = data;
    size_t n_own = 0;
    const TdFrame *own = td_core_frames(core, &n_own);
    bool is_first = core == changes->core->cores[0];
    bool is_later = core == changes->core->cores[changes->run];
    g_autofree uint32_t *found = is_first || is_later ? NULL : match_frames(changes, core, profile);
    const uint32_t *matches = is_first ? changes->matches : found;
    GHashTable *rows = g_hash_table_new(NULL, NULL);
    for (uint32_t frame = 1; frame < changes->n_frames; frame++) {
        void *key = g_hash_table_lookup(changes->keys, GUINT_TO_POINTER(frame));
        uint32_t match = matches ? matches[frame] : frame;
        if (!key || match == TD_NONE)
            continue;
        if (changes->of_functions)
            g_hash_table_insert(rows, key, (void *)td_core_function(core, own[match].function));
        else if (key == GUINT_TO_POINTER(frame))
            g_hash_table_insert(rows, key, (void *)td_core_frame_row(core, match));
    }
    return rows;
}

static void test_frames(TdFrameChanges *changes) {
    const TdComparedCore *core = changes->core;
    TdComparedCore pair = *core;
    pair.n_runs = 2;
    pair.cores = (const TdCore *[]){core->cores[0], core->cores[changes->run]};
    pair.unlikeness = (TdUnlikeness[]){TD_ALIKE, core->unlikeness[changes->run]};
    pair.runs = (TdRun[]){core->runs[0], core->runs[changes->run]};
    g_autoptr(TdLineUp) line_up = td_line_up_new(&pair, key_rows, changes, false);
    guint n_keys = 0;
    g_autofree void **keys = g_hash_table_get_keys_as_array(td_line_up_rows(line_up, 1), &n_keys);
    changes->n_rows = n_keys;
    changes->rows = g_new(TdComparedRow, n_keys);
    td_line_up_test(line_up, keys, n_keys, changes->rows);
    for (guint i = 0; i < n_keys; i++)
        g_hash_table_insert(changes->cells, keys[i], &changes->rows[i].cells[1]);
}

/* Where the rows are these very functions, they have been tested already. */
static void borrow_rows(TdFrameChanges *changes) {
    for (size_t i = 0; i < changes->core->n_rows; i++) {
        TdComparedCell *cell = &changes->core->rows[i].cells[changes->run];
        if (cell->row)
            g_hash_table_insert(changes->cells, (void *)cell->row->label, cell);
    }
}

static void match_functions(TdFrameChanges *changes) {
    size_t n_earlier = 0;
    const TdFrame *earlier = td_core_frames(changes->core->cores[0], &n_earlier);
    for (size_t i = 1; i < changes->n_frames; i++)
        if (changes->matches[i] != TD_NONE)
            td_index_set(&changes->functions, td_pair_key(1, changes->frames[i].function),
                         earlier[changes->matches[i]].function);
}

TdFrameChanges *td_frame_changes_new(const TdComparedCore *core, size_t run, bool of_functions) {
    TdFrameChanges *changes = g_new(TdFrameChanges, 1);
    *changes = (TdFrameChanges){core, run, of_functions, .keys = g_hash_table_new(NULL, NULL),
                                .cells = g_hash_table_new(NULL, NULL)};
    changes->matches = match_frames(changes, core->cores[0], core->runs[0].profile);
    if (!core->cores[0] || !core->cores[run])
        return changes;
    changes->frames = td_core_frames(core->cores[run], &changes->n_frames);
    if (of_functions)
        match_functions(changes);
    choose_frames(changes);
    const TdReport *report = core->runs[run].report;
    if (of_functions && report->by == TD_BY_FUNCTION && !report->children)
        borrow_rows(changes);
    else
        test_frames(changes);
    return changes;
}

void td_frame_changes_free(TdFrameChanges *changes) {
    for (size_t i = 0; i < changes->n_rows; i++)
        g_free(changes->rows[i].cells);
    g_free(changes->rows);
    g_hash_table_unref(changes->cells);
    g_hash_table_unref(changes->keys);
    td_index_clear(&changes->functions);
    g_free(changes->matches);
    g_free(changes);
}

const TdRow *td_frame_before(const TdFrameChanges *changes, uint32_t frame) {
    const TdCore *before = changes->core->cores[0];
    if (frame == 0)
        return &before->total;
    if (!changes->of_functions) {
        uint32_t match = changes->matches[frame];
        return match == TD_NONE ? NULL : td_core_frame_row(before, match);
    }
    uint32_t function =
        td_index_get(&changes->functions, td_pair_key(1, changes->frames[frame].function));
    return function == TD_NONE ? NULL : td_core_function(before, function);
}

const TdComparedCell *td_frame_change(const TdFrameChanges *changes, uint32_t frame) {
    if (frame == 0)
        return &changes->core->total.cells[changes->run];
    return g_hash_table_lookup(changes->cells,
                               g_hash_table_lookup(changes->keys, GUINT_TO_POINTER(frame)));
}

static int by_falling_weight(const void *a, const void *b) {
    const TdFrame *left = *(const TdFrame *const *)a, *right = *(const TdFrame *const *)b;
    return TD_COMPARE(right->weight, left->weight);
}

GPtrArray *td_vanished_frames(const TdFrameChanges *changes) {
    size_t n_earlier = 0;
    const TdFrame *earlier = td_core_frames(changes->core->cores[0], &n_earlier);
    g_autofree bool *kept = g_new0(bool, n_earlier);
    for (size_t i = 0; i < changes->n_frames; i++)
        if (changes->matches[i] != TD_NONE)
            kept[changes->matches[i]] = true;
    GPtrArray *vanished = g_ptr_array_new();
    for (size_t i = 1; i < n_earlier; i++)
        if (!kept[i] && kept[earlier[i].parent])
            g_ptr_array_add(vanished, (void *)&earlier[i]);
    g_ptr_array_sort(vanished, by_falling_weight);
    return vanished;
}
