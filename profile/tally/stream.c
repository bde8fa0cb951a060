/* Adding windows. A sum that concerns two samples goes to the deepest key above both, so that the
 * sum over any subtree counts just the pairs that lie wholly inside it.
 *
 * A large call tree does not fit the caches, so windows go through each step in batches, and one
 * step asks for the memory that the next will need. */
#include "profile/tally/ancestry.h"
#include "profile/tally/private.h"

enum {
    /* A stretch is the run of windows that goes to one block. It is long enough to hold correlated
     * windows together, and shorter at first so that a short recording fills all the blocks. */
    STRETCH_PER_TRACK = 128,
    EARLY_STRETCHES = 40,
    /* A key stays with a block for some windows, and for more as keys open further cells. Light
     * keys thus have one cell, and the further cells grow as the square root of the windows at
     * most. */
    SHORTEST_STAY = 4,
    CELLS_PER_EXTRA_STAY = 64,

    BATCH = 32,
    CELLS_IN_CACHE = 256,
};

typedef struct {
    TdLeaf history[2]; /* the newest first; a new track's past lies in the root alone */
    uint32_t stretch;  /* the last one that it added to */
    uint32_t windows;  /* in that stretch */
} Track;

struct TdStream {
    GArray *tracks;  /* of Track */
    GArray *threads; /* of TdLeaf: where the last sample that skids fell */
    GArray *paths;
    TdIndex unsound_cells; /* by key */
    uint64_t windows;      /* so far */
    uint64_t stretch_end;  /* at so many windows */
    uint32_t stretch;
    uint32_t further_cells;
    uint32_t n_blocks; /* a power of two */
};

/* Where a window's sums go, besides the key that it ended in. Any key may be TD_NONE. */
typedef struct {
    uint32_t block;
    uint32_t starting;
    uint32_t within; /* above this sample and its track's last */
    /* Above this sample and, in a group, the one before the last; else its thread's last. */
    uint32_t second;
} Entry;

static TdStream *stream_new(TdSums sums) {
    TdStream *stream = g_new0(TdStream, 1);
    stream->n_blocks = sums & TD_SUM_FEW_BLOCKS ? TD_FEW_BLOCKS : TD_N_BLOCKS;
    stream->tracks = g_array_new(FALSE, TRUE, sizeof(Track));
    stream->threads = g_array_new(FALSE, TRUE, sizeof(TdLeaf));
    stream->paths = td_paths_new();
    return stream;
}

void td_stream_free(TdStream *stream) {
    g_array_unref(stream->tracks);
    g_array_unref(stream->threads);
    g_array_unref(stream->paths);
    td_index_clear(&stream->unsound_cells);
    g_free(stream);
}

/* Counts a window of the track, and gives the block that its stretch goes to. */
TD_INLINE uint32_t advance(TdStream *stream, Track *track) {
    bool full = track->stretch == stream->stretch && track->windows >= STRETCH_PER_TRACK;
    if (G_UNLIKELY(full || stream->windows == stream->stretch_end)) {
        stream->stretch++;
        stream->stretch_end = stream->windows + 2 + stream->windows / EARLY_STRETCHES;
    }
    track->windows = track->stretch == stream->stretch ? track->windows + 1 : 1;
    track->stretch = stream->stretch;
    stream->windows++;
    return stream->stretch & (stream->n_blocks - 1);
}

TD_INLINE TdLeaf leaf_at(const TdTally *tally, uint32_t key, bool deep) {
    if (!deep || key == TD_NONE)
        return (TdLeaf){key, 0};
    TdUse *use = td_use_at(tally, key);
    if (G_UNLIKELY(use->path == 0))
        use->path = td_paths_add(tally->stream->paths, tally, key);
    return (TdLeaf){key, use->path};
}

TD_INLINE uint32_t above_both(const TdTally *tally, TdLeaf here, TdLeaf past, bool deep) {
    if (G_UNLIKELY(here.key == TD_NONE || past.key == TD_NONE))
        return TD_NONE;
    if (!deep)
        return here.key == past.key ? here.key : TD_TALLY_ROOT;
    /* A sample from before the tally grew deep has no path yet. */
    if (G_UNLIKELY(past.path == 0))
        past = leaf_at(tally, past.key, deep);
    return td_common_key(tally->stream->paths, tally, here, past);
}

TD_INLINE Entry place_window(TdTally *tally, const TdWindow *window, uint32_t key, bool deep) {
    TdStream *stream = tally->stream;
    const TdSeries *series = &tally->layout.series[window->series];
    if (G_UNLIKELY(window->track >= stream->tracks->len))
        g_array_set_size(stream->tracks, window->track + 1);
    Track *track = &g_array_index(stream->tracks, Track, window->track);
    Entry entry = {advance(stream, track), TD_NONE, TD_NONE, TD_NONE};
    if (series->method != TD_METHOD_LEADER && !series->skids)
        return entry;
    TdLeaf here = leaf_at(tally, key, deep);
    entry.within = above_both(tally, here, track->history[0], deep);
    if (series->skids) {
        if (G_UNLIKELY(window->thread >= stream->threads->len))
            g_array_set_size(stream->threads, window->thread + 1);
        TdLeaf *last = &g_array_index(stream->threads, TdLeaf, window->thread);
        if (window->close)
            entry.second = above_both(tally, here, *last, deep);
        *last = here;
    } else {
        entry.starting = track->history[0].key;
        entry.second = above_both(tally, here, track->history[1], deep);
        track->history[1] = track->history[0];
    }
    track->history[0] = here;
    return entry;
}

/* The cell that the key's windows go to for now. */
TD_INLINE uint64_t *current_cell(TdTally *tally, uint32_t key, uint32_t block) {
    uint32_t cell = td_use_at(tally, key)->cell;
    return G_LIKELY(cell != TD_NONE) ? td_cell_at(tally, cell)
                                     : td_tally_open_cell(tally, key, block);
}

static void move_on(TdTally *tally, uint32_t key, uint32_t block) {
    td_use_at(tally, key)->stay = 1;
    uint32_t before = tally->cells->len;
    td_tally_open_cell(tally, key, block);
    tally->stream->further_cells += tally->cells->len - before;
}

/* Moves the key on to `block`, if it has stayed long enough. */
TD_INLINE void count_stay(TdTally *tally, uint32_t key, uint32_t block) {
    TdUse *use = td_use_at(tally, key);
    uint32_t stay = use->stay++ & -(uint32_t)(use->block != block); /* one branch for both tests */
    if (G_UNLIKELY(stay >= SHORTEST_STAY + tally->stream->further_cells / CELLS_PER_EXTRA_STAY))
        move_on(tally, key, block);
}

/* `sums` are those of one class. */
TD_INLINE void add_counts(uint64_t *sums, const TdWindow *window, size_t n_events) {
    sums[0]++;
    td_add_words(sums + 1, window->counts, n_events);
}

TD_INLINE void add_ending(const TdTally *tally, uint64_t *cell, const TdWindow *window) {
    add_counts(cell + tally->layout.offsets[window->series], window,
               tally->layout.series[window->series].n_events);
}

/* The unsound block may be far round the key's ring, so its cell is remembered. */
static void add_unsound(TdTally *tally, const TdWindow *window, uint32_t key, uint32_t block) {
    uint32_t cell = td_index_get(&tally->stream->unsound_cells, key);
    if (cell == TD_NONE) {
        current_cell(tally, key, block);
        TdUse current = *td_use_at(tally, key);
        td_tally_open_cell(tally, key, TD_UNSOUND_BLOCK);
        cell = td_use_at(tally, key)->cell;
        *td_use_at(tally, key) = current;
        td_index_set(&tally->stream->unsound_cells, key, cell);
    }
    add_ending(tally, td_cell_at(tally, cell), window);
}

TD_INLINE void count_one(TdTally *tally, uint32_t key, uint32_t block, size_t word) {
    if (G_LIKELY(key != TD_NONE))
        current_cell(tally, key, block)[word]++;
}

TD_INLINE void add_pairs(TdTally *tally, const TdWindow *window, uint32_t key, Entry entry) {
    size_t pairs = tally->layout.width - TD_N_PAIRS;
    count_one(tally, entry.within, entry.block, pairs + TD_PAIRS_REPEATED);
    if (window->close) {
        count_one(tally, key, entry.block, pairs + TD_PAIRS_CLOSE);
        count_one(tally, entry.second, entry.block, pairs + TD_PAIRS_CLOSE_REPEATED);
    }
}

TD_INLINE void add_neighbours(TdTally *tally, const TdWindow *window, uint32_t key, Entry entry) {
    const TdSeries series = tally->layout.series[window->series];
    size_t offset = tally->layout.offsets[window->series];
    size_t starting = offset + td_class_offset(&series, TD_WINDOWS_STARTING);
    size_t within = offset + td_class_offset(&series, TD_WINDOWS_WITHIN);
    size_t sequences = offset + td_sequence_offset(&series, 0);
    if (entry.within != TD_NONE) {
        if (entry.within != key)
            count_stay(tally, entry.within, entry.block);
        add_counts(current_cell(tally, entry.within, entry.block) + within, window,
                   series.n_events);
    }
    if (entry.starting != TD_NONE)
        add_counts(current_cell(tally, entry.starting, entry.block) + starting, window,
                   series.n_events);
    count_one(tally, entry.second, entry.block, sequences + TD_SEQUENCE_MATCH);
    /* Both keys lie on this sample's path, where the lower number is the nearer to the root. */
    if (entry.within != TD_NONE && entry.second != TD_NONE)
        count_one(tally, MIN(entry.within, entry.second), entry.block,
                  sequences + TD_SEQUENCE_TRIPLE);
}

TD_INLINE void add_window(TdTally *tally, const TdWindow *window, uint32_t key, Entry entry) {
    if (G_UNLIKELY(!window->sound)) {
        if (key != TD_NONE)
            add_unsound(tally, window, key, entry.block);
        return;
    }
    if (G_LIKELY(key != TD_NONE)) {
        count_stay(tally, key, entry.block);
        add_ending(tally, current_cell(tally, key, entry.block), window);
    }
    const TdSeries *series = &tally->layout.series[window->series];
    if (series->skids)
        add_pairs(tally, window, key, entry);
    else if (series->method == TD_METHOD_LEADER)
        add_neighbours(tally, window, key, entry);
}

/* Asks for the series' words of each key's cell, and for its path. */
static void prefetch_keys(const TdTally *tally, const TdWindow *windows, const uint32_t *keys,
                          size_t count) {
    const TdUse *uses = td_use_at(tally, 0);
    const uint32_t *paths = (const uint32_t *)tally->stream->paths->data;
    for (size_t i = 0; i < count; i++) {
        if (keys[i] == TD_NONE || uses[keys[i]].cell == TD_NONE)
            continue;
        const size_t *offsets = tally->layout.offsets + windows[i].series;
        td_prefetch_words(td_cell_at(tally, uses[keys[i]].cell), offsets[0], offsets[1] - 1);
        td_prefetch(paths + uses[keys[i]].path);
        td_prefetch(paths + uses[keys[i]].path + TD_PATH_STRIDE);
    }
}

static void add_to_tree(TdTally *tally, const TdWindow *windows, const uint32_t *keys,
                        size_t count) {
    Entry entries[BATCH];
    for (size_t i = 0; i < count; i++)
        entries[i] = place_window(tally, &windows[i], keys[i], true);
    for (size_t i = 0; i < count; i++)
        add_window(tally, &windows[i], keys[i], entries[i]);
}

static void add_to_rows(TdTally *tally, const TdWindow *windows, const uint32_t *keys,
                        size_t count) {
    for (size_t i = 0; i < count; i++)
        add_window(tally, &windows[i], keys[i], place_window(tally, &windows[i], keys[i], false));
}

/* To block 0, which is all that a tally without estimates has. */
static void add_plain(TdTally *tally, const TdWindow *windows, const uint32_t *keys, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (keys[i] != TD_NONE)
            add_ending(tally, current_cell(tally, keys[i], 0), &windows[i]);
}

void td_tally_add_many(TdTally *tally, const TdWindow *windows, const uint32_t *keys,
                       size_t count) {
    if (!tally->stream) {
        g_clear_pointer(&tally->subtrees, td_subtrees_free);
        tally->stream = stream_new(tally->shape.sums);
    }
    for (size_t i = 0; i < count && tally->deep; i++)
        if (keys[i] != TD_NONE)
            td_prefetch(td_use_at(tally, keys[i]));
    for (size_t done = 0; done < count; done += BATCH) {
        size_t some = MIN(BATCH, count - done);
        if (tally->layout.has_classes && tally->cells->len > CELLS_IN_CACHE)
            prefetch_keys(tally, windows + done, keys + done, some);
        (!tally->layout.has_classes ? add_plain
         : tally->deep              ? add_to_tree
                                    : add_to_rows)(tally, windows + done, keys + done, some);
    }
}

void td_tally_add(TdTally *tally, const TdWindow *window, uint32_t key) {
    td_tally_add_many(tally, window, &key, 1);
}
