/* Adding windows. A sum that concerns two samples goes to the deepest key above both, so that the
 * sum over any subtree counts just the pairs that lie wholly inside it. */
#include "profile/tally/private.h"

enum {
    /* A stretch is the run of windows that goes to one block. It is long enough to hold correlated
     * windows together, and shorter at first so that a short recording fills all the blocks. */
    STRETCH_PER_TRACK = 64,
    EARLY_STRETCHES = 48,
    /* A key stays with a block for some windows, and for more as the tally grows. Light keys thus
     * have few cells, and the cells grow as the square root of the windows at most. */
    SHORTEST_STAY = 4,
    CELLS_PER_EXTRA_STAY = 512,
    /* A key is frequent while it has one sample in so many. */
    FREQUENT_PARTS = 1024,
    MOST_PAIRS = 4096,
};

/* Where a sample fell. */
typedef struct {
    uint32_t key;  /* TD_NONE if a filter dropped it */
    uint32_t path; /* where its ancestry stands in `paths` */
} Place;

typedef struct {
    uint32_t path; /* 0 until the first sample */
    uint32_t samples;
} Visits;

typedef struct {
    Place history[TD_FAR_LAG]; /* the newest first */
    uint32_t stretch;          /* the last one that it added to */
    uint32_t windows;          /* in that stretch */
} Track;

struct TdStream {
    GArray *tracks;     /* of Track */
    GArray *paths;      /* of uint32_t: a depth, then the keys from the root down to that depth */
    GArray *visits;     /* of Visits, for each key */
    uint64_t windows;   /* so far */
    uint64_t remaining; /* in this stretch */
    uint32_t stretch;
};

static TdStream *stream_new(void) {
    TdStream *stream = g_new0(TdStream, 1);
    stream->tracks = g_array_new(FALSE, TRUE, sizeof(Track));
    stream->visits = g_array_new(FALSE, TRUE, sizeof(Visits));
    stream->paths = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    /* Zeroes spell the root's path, so a new track's unknown past lies in the root alone. */
    g_array_set_size(stream->paths, 2);
    return stream;
}

void td_stream_free(TdStream *stream) {
    g_array_unref(stream->tracks);
    g_array_unref(stream->paths);
    g_array_unref(stream->visits);
    g_free(stream);
}

static uint32_t make_path(const TdTally *tally, uint32_t key) {
    uint32_t depth = 0;
    for (uint32_t at = key; at != TD_TALLY_ROOT; at = td_key_at(tally, at)->parent)
        depth++;
    GArray *paths = tally->stream->paths;
    uint32_t start = paths->len;
    g_array_set_size(paths, start + depth + 2);
    uint32_t *path = &g_array_index(paths, uint32_t, start);
    path[0] = depth;
    for (; depth > 0; depth--, key = td_key_at(tally, key)->parent)
        path[1 + depth] = key;
    return start;
}

static Place visit_place(const TdTally *tally, uint32_t key) {
    if (key == TD_NONE)
        return (Place){TD_NONE, 0};
    GArray *all = tally->stream->visits;
    if (key >= all->len)
        g_array_set_size(all, tally->keys->len);
    Visits *visits = &g_array_index(all, Visits, key);
    if (visits->path == 0)
        visits->path = make_path(tally, key);
    visits->samples++;
    return (Place){key, visits->path};
}

static inline bool is_frequent(const TdStream *stream, uint32_t key) {
    return key != TD_NONE &&
           g_array_index(stream->visits, Visits, key).samples > stream->windows / FREQUENT_PARTS;
}

static void add_move(TdTally *tally, uint32_t from, uint32_t to) {
    if (is_frequent(tally->stream, to) && is_frequent(tally->stream, from) &&
        (tally->moves->len < MOST_PAIRS || td_tally_moves(tally, from, to) > 0))
        td_tally_add_moves(tally, (TdMoves){from, to, 1});
}

/* The deepest key above both, or TD_NONE if either was dropped. */
static inline uint32_t common_key(const TdStream *stream, Place a, Place b) {
    if (a.key == TD_NONE || b.key == TD_NONE)
        return TD_NONE;
    const uint32_t *one = &g_array_index(stream->paths, uint32_t, a.path);
    const uint32_t *other = &g_array_index(stream->paths, uint32_t, b.path);
    uint32_t shared = 1;
    for (uint32_t n = MIN(one[0], other[0]) + 1; n > 1; n -= n / 2)
        shared += one[shared + n / 2] == other[shared + n / 2] ? n / 2 : 0;
    return one[shared];
}

/* Counts a window of the track, and gives the block that its stretch goes to. */
static uint32_t advance(TdStream *stream, Track *track) {
    bool full = track->stretch == stream->stretch && track->windows >= STRETCH_PER_TRACK;
    if (full || stream->remaining == 0) {
        stream->stretch++;
        stream->remaining = 2 + stream->windows / EARLY_STRETCHES;
    }
    track->windows = track->stretch == stream->stretch ? track->windows + 1 : 1;
    track->stretch = stream->stretch;
    stream->remaining--;
    stream->windows++;
    return stream->stretch % TD_N_BLOCKS;
}

/* The cell that the key's windows go to for now. */
static inline uint64_t *current_cell(TdTally *tally, uint32_t key, uint32_t block) {
    uint32_t cell = td_key_at(tally, key)->cell;
    return cell != TD_NONE ? td_cell_at(tally, cell) : td_tally_open_cell(tally, key, block);
}

/* The same, after moving on to `block` if the key has stayed long enough. */
static inline uint64_t *visit_cell(TdTally *tally, uint32_t key, uint32_t block) {
    TdKey *visited = td_key_at(tally, key);
    if (visited->stay++ >= SHORTEST_STAY + tally->cells->len / CELLS_PER_EXTRA_STAY &&
        td_link_at(tally, visited->cell)->block != block) {
        visited->stay = 1;
        return td_tally_open_cell(tally, key, block);
    }
    return current_cell(tally, key, block);
}

/* Where a window goes in a cell. */
typedef struct {
    const TdSeries *series;
    size_t offset;
    const uint64_t *counts;
    uint32_t block;
} Entry;

static inline void add_to_class(uint64_t *cell, const Entry *entry, TdWindowClass class) {
    uint64_t *sums = cell + entry->offset + td_class_offset(entry->series, class);
    sums[0]++;
    td_add_words(sums + 1, entry->counts, entry->series->n_events);
}

static void take_from_class(uint64_t *cell, const Entry *entry, TdWindowClass class) {
    uint64_t *sums = cell + entry->offset + td_class_offset(entry->series, class);
    sums[0]--;
    for (size_t e = 0; e < entry->series->n_events; e++)
        sums[1 + e] -= entry->counts[e];
}

static void add_unsound(TdTally *tally, const Entry *entry, uint32_t key) {
    current_cell(tally, key, entry->block);
    uint32_t current = td_link_at(tally, td_key_at(tally, key)->cell)->block;
    add_to_class(td_tally_open_cell(tally, key, TD_UNSOUND_BLOCK), entry, TD_WINDOWS_ENDING);
    td_tally_open_cell(tally, key, current);
}

/* The window returns to the keys above `second` that are not above `within`. Both lie on one path,
 * where the higher number is the deeper. Sums that wrap below zero come back in any subtree. */
static inline void add_return(TdTally *tally, const Entry *entry, uint32_t second,
                              uint32_t within) {
    if (second == TD_NONE || (within != TD_NONE && second <= within))
        return;
    add_to_class(current_cell(tally, second, entry->block), entry, TD_WINDOWS_RETURNING);
    if (within != TD_NONE)
        take_from_class(current_cell(tally, within, entry->block), entry, TD_WINDOWS_RETURNING);
}

/* The sums that tie a window to the samples before it. */
static void add_neighbours(TdTally *tally, const Entry *entry, Place here, const Place *history) {
    uint32_t block = entry->block;
    Place last = history[0];
    Place far = history[TD_FAR_LAG - 1];
    uint32_t within = common_key(tally->stream, here, last);
    uint32_t far_match = common_key(tally->stream, here, far);
    if (within != TD_NONE)
        add_to_class(within == here.key ? current_cell(tally, within, block)
                                        : visit_cell(tally, within, block),
                     entry, TD_WINDOWS_WITHIN);
    if (last.key != TD_NONE)
        add_to_class(current_cell(tally, last.key, block), entry, TD_WINDOWS_STARTING);
    if (far.key != TD_NONE)
        add_to_class(current_cell(tally, far.key, block), entry, TD_WINDOWS_LATER);
    if (far_match != TD_NONE)
        current_cell(tally, far_match,
                     block)[entry->offset + td_far_matches_offset(entry->series)]++;
    if (last.key != here.key)
        add_move(tally, last.key, here.key);
    if (within != here.key)
        add_return(tally, entry, common_key(tally->stream, here, history[1]), within);
}

void td_tally_add(TdTally *tally, const TdWindow *window, uint32_t key) {
    if (!tally->stream) {
        g_clear_pointer(&tally->subtrees, td_subtrees_free);
        tally->stream = stream_new();
    }
    TdStream *stream = tally->stream;
    if (window->track >= stream->tracks->len)
        g_array_set_size(stream->tracks, window->track + 1);
    Track *track = &g_array_index(stream->tracks, Track, window->track);
    Entry entry = {&tally->layout.series[window->series], tally->layout.offsets[window->series],
                   window->counts, advance(stream, track)};

    if (key != TD_NONE && window->sound)
        add_to_class(visit_cell(tally, key, entry.block), &entry, TD_WINDOWS_ENDING);
    else if (key != TD_NONE)
        add_unsound(tally, &entry, key);
    if (entry.series->method != TD_METHOD_LEADER)
        return;

    Place here = visit_place(tally, key);
    if (window->sound)
        add_neighbours(tally, &entry, here, track->history);
    for (size_t lag = TD_FAR_LAG - 1; lag > 0; lag--)
        track->history[lag] = track->history[lag - 1];
    track->history[0] = here;
}
