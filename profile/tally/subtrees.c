/* Reading. With the cells listed in depth-first order, those of a subtree lie together, and their
 * sum is a difference of two running totals. The totals may wrap, as the differences undo it. */
#include "profile/tally/private.h"

#include <string.h>

/* Running totals are large, so they are kept only so many cells apart. */
enum {
    PLAIN_CELLS = 8,
    CHECKPOINT_CELLS = 512,
    FETCH_DISTANCE = 8,
};

/* Positions in `order`. */
typedef struct {
    uint32_t first, end;
} Range;

struct TdSubtrees {
    Range *ranges;         /* for each key */
    uint32_t *order;       /* of the cells */
    uint64_t *plain;       /* before every PLAIN_CELLS positions: the counts, then the samples */
    uint64_t *checkpoints; /* before every CHECKPOINT_CELLS positions: a cell for each block */
};

void td_subtrees_free(TdSubtrees *subtrees) {
    g_free(subtrees->ranges);
    g_free(subtrees->order);
    g_free(subtrees->plain);
    g_free(subtrees->checkpoints);
    g_free(subtrees);
}

static size_t plain_width(const TdCellLayout *layout) {
    return layout->n_events + layout->n_series;
}

static size_t checkpoint_width(const TdCellLayout *layout) {
    return (TD_N_BLOCKS + 1) * layout->width;
}

static void order_cells(const TdTally *tally, TdSubtrees *subtrees) {
    g_autofree uint32_t *sizes = g_new0(uint32_t, tally->keys->len);
    for (uint32_t key = tally->keys->len - 1; key != TD_TALLY_ROOT; key--) {
        for (uint32_t cell = td_use_at(tally, key)->cell; cell != TD_NONE;
             cell = td_next_cell(tally, key, cell))
            sizes[key]++;
        sizes[td_key_at(tally, key)->parent] += sizes[key];
    }
    /* A range grows as it takes its own cells, and then each child's. */
    for (uint32_t key = 0; key < tally->keys->len; key++) {
        Range *range = &subtrees->ranges[key];
        if (key != TD_TALLY_ROOT) {
            Range *parent = &subtrees->ranges[td_key_at(tally, key)->parent];
            range->first = range->end = parent->end;
            parent->end += sizes[key];
        }
        for (uint32_t cell = td_use_at(tally, key)->cell; cell != TD_NONE;
             cell = td_next_cell(tally, key, cell))
            subtrees->order[range->end++] = cell;
    }
}

/* Cells lie in the order that they were made, so each is a wait for memory unless asked for early.
 */
static void fetch_ahead(const TdTally *tally, size_t at, size_t end) {
    if (at + FETCH_DISTANCE < end)
        td_prefetch_words(td_cell_at(tally, tally->subtrees->order[at + FETCH_DISTANCE]), 0,
                          tally->layout.width - 1);
}

static void add_cells(const TdTally *tally, size_t first, size_t end, uint64_t *cells) {
    size_t width = tally->layout.width;
    for (size_t at = first; at < end; at++) {
        fetch_ahead(tally, at, end);
        uint32_t cell = tally->subtrees->order[at];
        td_add_words(cells + td_link_at(tally, cell)->block * width, td_cell_at(tally, cell),
                     width);
    }
}

static void add_plain(const TdTally *tally, size_t first, size_t end, uint64_t *counts,
                      uint64_t *samples) {
    const TdCellLayout *layout = &tally->layout;
    for (size_t at = first; at < end; at++) {
        const uint64_t *cell = td_cell_at(tally, tally->subtrees->order[at]);
        for (size_t s = 0; s < layout->n_series; s++) {
            const uint64_t *ending = cell + layout->offsets[s];
            samples[s] += ending[0];
            td_add_words(counts + layout->series[s].first_event, ending + 1,
                         layout->series[s].n_events);
        }
    }
}

static void make_totals(const TdTally *tally, TdSubtrees *subtrees) {
    size_t n_cells = tally->cells->len;
    size_t narrow = plain_width(&tally->layout);
    size_t wide = checkpoint_width(&tally->layout);
    subtrees->plain = g_new0(uint64_t, (n_cells / PLAIN_CELLS + 1) * narrow + 1);
    subtrees->checkpoints = g_new0(uint64_t, (n_cells / CHECKPOINT_CELLS + 1) * wide);
    for (size_t end = PLAIN_CELLS; end <= n_cells; end += PLAIN_CELLS) {
        for (size_t at = end - PLAIN_CELLS; at < end; at++)
            fetch_ahead(tally, at, n_cells);
        uint64_t *plain = subtrees->plain + end / PLAIN_CELLS * narrow;
        memcpy(plain, plain - narrow, narrow * sizeof *plain);
        add_plain(tally, end - PLAIN_CELLS, end, plain, plain + tally->layout.n_events);
        if (end % CHECKPOINT_CELLS == 0) {
            uint64_t *checkpoint = subtrees->checkpoints + end / CHECKPOINT_CELLS * wide;
            memcpy(checkpoint, checkpoint - wide, wide * sizeof *checkpoint);
            add_cells(tally, end - CHECKPOINT_CELLS, end, checkpoint);
        }
    }
}

static Range range_of(TdTally *tally, uint32_t key) {
    if (!tally->subtrees) {
        td_tally_need(tally);
        g_clear_pointer(&tally->stream, td_stream_free);
        tally->subtrees = g_new0(TdSubtrees, 1);
        tally->subtrees->ranges = g_new0(Range, tally->keys->len);
        tally->subtrees->order = g_new0(uint32_t, tally->cells->len + 1);
        order_cells(tally, tally->subtrees);
        make_totals(tally, tally->subtrees);
    }
    return tally->subtrees->ranges[key];
}

/* The part of a range that lies between running totals `apart` cells apart. It may be empty. */
static Range whole_steps(Range range, size_t apart) {
    size_t first = (range.first + apart - 1) / apart * apart, end = range.end / apart * apart;
    return first < end ? (Range){first, end} : (Range){range.end, range.end};
}

static void add_difference(uint64_t *sums, const uint64_t *from, const uint64_t *to, size_t n) {
    for (size_t i = 0; i < n; i++)
        sums[i] += to[i] - from[i];
}

void td_tally_add_plain(TdTally *tally, uint32_t key, uint64_t *counts, uint64_t *samples) {
    Range range = range_of(tally, key), steps = whole_steps(range, PLAIN_CELLS);
    size_t narrow = plain_width(&tally->layout), n_events = tally->layout.n_events;
    const uint64_t *from = tally->subtrees->plain + steps.first / PLAIN_CELLS * narrow;
    const uint64_t *to = tally->subtrees->plain + steps.end / PLAIN_CELLS * narrow;
    add_difference(counts, from, to, n_events);
    add_difference(samples, from + n_events, to + n_events, tally->layout.n_series);
    add_plain(tally, range.first, steps.first, counts, samples);
    add_plain(tally, steps.end, range.end, counts, samples);
}

void td_tally_gather(TdTally *tally, uint32_t key, uint64_t *cells) {
    Range range = range_of(tally, key), steps = whole_steps(range, CHECKPOINT_CELLS);
    size_t wide = checkpoint_width(&tally->layout);
    const uint64_t *checkpoints = tally->subtrees->checkpoints;
    if (steps.first < steps.end)
        add_difference(cells, checkpoints + steps.first / CHECKPOINT_CELLS * wide,
                       checkpoints + steps.end / CHECKPOINT_CELLS * wide, wide);
    add_cells(tally, range.first, steps.first, cells);
    add_cells(tally, steps.end, range.end, cells);
}
