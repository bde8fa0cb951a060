/* Reading. With the cells listed in depth-first order, those of a subtree lie together, and their
 * sum is a difference of two running totals. The totals may wrap, as the differences undo it. */
#include "profile/tally/private.h"

#include <string.h>

/* Running totals of whole cells are large, so they are kept only this many cells apart. */
enum {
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
    uint64_t *plain;       /* before each position: each event's count, then each series' samples */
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

static void add_plain(const TdCellLayout *layout, const uint64_t *cell, uint64_t *plain) {
    for (size_t s = 0; s < layout->n_series; s++) {
        const uint64_t *ending = cell + layout->offsets[s];
        plain[layout->n_events + s] += ending[0];
        td_add_words(plain + layout->series[s].first_event, ending + 1, layout->series[s].n_events);
    }
}

static void make_totals(const TdTally *tally, TdSubtrees *subtrees) {
    size_t n_cells = tally->cells->len;
    size_t narrow = plain_width(&tally->layout);
    size_t wide = checkpoint_width(&tally->layout);
    subtrees->plain = g_new0(uint64_t, (n_cells + 1) * narrow + 1);
    subtrees->checkpoints = g_new0(uint64_t, (n_cells / CHECKPOINT_CELLS + 1) * wide);
    for (size_t end = 1; end <= n_cells; end++) {
        fetch_ahead(tally, end - 1, n_cells);
        uint64_t *plain = subtrees->plain + end * narrow;
        memcpy(plain, plain - narrow, narrow * sizeof *plain);
        add_plain(&tally->layout, td_cell_at(tally, subtrees->order[end - 1]), plain);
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

static uint64_t plain_word(const TdTally *tally, Range range, size_t word) {
    const uint64_t *plain = tally->subtrees->plain + word;
    size_t width = plain_width(&tally->layout);
    return plain[range.end * width] - plain[range.first * width];
}

void td_tally_add_plain(TdTally *tally, uint32_t key, uint64_t *counts, uint64_t *samples) {
    Range range = range_of(tally, key);
    for (size_t e = 0; e < tally->layout.n_events; e++)
        counts[e] += plain_word(tally, range, e);
    for (size_t s = 0; s < tally->layout.n_series; s++)
        samples[s] += plain_word(tally, range, tally->layout.n_events + s);
}

void td_tally_gather(TdTally *tally, uint32_t key, uint64_t *cells) {
    Range range = range_of(tally, key);
    size_t from = ((size_t)range.first + CHECKPOINT_CELLS - 1) / CHECKPOINT_CELLS;
    size_t to = range.end / CHECKPOINT_CELLS;
    if (from >= to) {
        add_cells(tally, range.first, range.end, cells);
        return;
    }
    size_t wide = checkpoint_width(&tally->layout);
    const uint64_t *checkpoints = tally->subtrees->checkpoints;
    for (size_t i = 0; i < wide; i++)
        cells[i] += checkpoints[to * wide + i] - checkpoints[from * wide + i];
    add_cells(tally, range.first, from * CHECKPOINT_CELLS, cells);
    add_cells(tally, to * CHECKPOINT_CELLS, range.end, cells);
}
