/* A tally's keys and cells. */
#include "profile/tally/private.h"

static void lay_out(TdCellLayout *layout, TdSums sums, const TdSeries *series, size_t n_series) {
    layout->n_series = n_series;
    layout->has_classes = sums & TD_SUM_ESTIMATES;
    layout->series = g_memdup2(series, n_series * sizeof *series);
    for (uint32_t s = 0; s < n_series && sums & TD_SUM_LATENCY; s++)
        layout->series[s] = (TdSeries){.first_event = s, .n_events = 1};
    series = layout->series;
    layout->offsets = g_new0(size_t, n_series + 1);
    for (size_t s = 0; s < n_series; s++) {
        bool blends = layout->has_classes && series[s].method == TD_METHOD_LEADER;
        size_t words = blends ? td_sequence_offset(&series[s], TD_N_SEQUENCES)
                              : td_class_offset(&series[s], TD_WINDOWS_ENDING + 1);
        layout->offsets[s + 1] = layout->offsets[s] + words;
        layout->n_events += series[s].n_events;
        layout->has_pairs |= layout->has_classes && series[s].skids;
    }
    layout->width = MAX(1, layout->offsets[n_series] + (layout->has_pairs ? TD_N_PAIRS : 0));
}

static uint32_t append_key(TdTally *tally, TdKeyHash hash, uint32_t parent, uint32_t label) {
    tally->deep |= parent != TD_NONE && parent != TD_TALLY_ROOT;
    TdKey key = {hash, parent, label, tally->keys->len, false};
    if (parent != TD_NONE && !td_key_at(tally, parent)->has_children) {
        td_key_at(tally, parent)->has_children = true;
        key.chain = td_key_at(tally, parent)->chain;
    }
    TdUse use = {.cell = TD_NONE};
    g_array_append_val(tally->keys, key);
    g_array_append_val(tally->uses, use);
    td_index_set(&tally->children, hash, tally->keys->len - 1);
    return tally->keys->len - 1;
}

TdTally *td_tally_new(TdShape shape, const TdSeries *series, size_t n_series) {
    TdTally *tally = g_new0(TdTally, 1);
    tally->shape = shape;
    lay_out(&tally->layout, shape.sums, series, n_series);
    tally->keys = g_array_new(FALSE, FALSE, sizeof(TdKey));
    tally->uses = g_array_new(FALSE, FALSE, sizeof(TdUse));
    tally->links = g_array_new(FALSE, FALSE, sizeof(TdCellLink));
    tally->cells = g_array_new(FALSE, TRUE, tally->layout.width * sizeof(uint64_t));
    append_key(tally, 0, TD_NONE, TD_NONE);
    return tally;
}

TdTally *td_tally_new_like(const TdTally *tally, TdShape shape) {
    return td_tally_new(shape, tally->layout.series, tally->layout.n_series);
}

void td_tally_free(TdTally *tally) {
    if (!tally)
        return;
    td_tally_leave_shelf(tally);
    g_free(tally->packed);
    g_clear_pointer(&tally->stream, td_stream_free);
    g_clear_pointer(&tally->subtrees, td_subtrees_free);
    g_free(tally->layout.series);
    g_free(tally->layout.offsets);
    g_array_unref(tally->keys);
    g_array_unref(tally->uses);
    g_array_unref(tally->links);
    g_array_unref(tally->cells);
    td_index_clear(&tally->children);
    g_free(tally);
}

TdShape td_tally_shape(const TdTally *tally) {
    return tally->shape;
}

void td_tally_rename(TdTally *tally, TdShape shape) {
    tally->shape = shape;
}

const TdCellLayout *td_tally_layout(const TdTally *tally) {
    return &tally->layout;
}

uint32_t td_tally_find(const TdTally *tally, uint32_t parent, uint32_t label) {
    if (parent == TD_NONE)
        return TD_NONE;
    td_tally_need(tally);
    return td_index_get(&tally->children, td_child_hash(td_key_at(tally, parent)->hash, label));
}

uint32_t td_tally_key(TdTally *tally, uint32_t parent, uint32_t label) {
    td_tally_need(tally);
    TdKeyHash hash = td_child_hash(td_key_at(tally, parent)->hash, label);
    uint32_t key = td_index_get(&tally->children, hash);
    if (key != TD_NONE)
        return key;
    g_clear_pointer(&tally->subtrees, td_subtrees_free);
    return append_key(tally, hash, parent, label);
}

const TdIndex *td_tally_index(const TdTally *tally) {
    return &tally->children;
}

uint32_t td_tally_n_keys(const TdTally *tally) {
    return tally->keys->len;
}

uint32_t td_tally_parent(const TdTally *tally, uint32_t key) {
    return td_key_at(tally, key)->parent;
}

uint32_t td_tally_label(const TdTally *tally, uint32_t key) {
    return td_key_at(tally, key)->label;
}

TdDimension td_tally_dimension(const TdTally *tally, uint32_t key) {
    uint32_t depth = 0;
    for (; key != TD_TALLY_ROOT && depth < tally->shape.n_dimensions; depth++)
        key = td_tally_parent(tally, key);
    return depth ? tally->shape.dimensions[depth - 1] : TD_BY_TOTAL;
}

/* How far round the ring of blocks a cell lies from `block`. */
static uint32_t blocks_after(const TdTally *tally, uint32_t block, uint32_t cell) {
    return (td_link_at(tally, cell)->block + TD_N_BLOCKS + 1 - block) % (TD_N_BLOCKS + 1);
}

/* Makes a cell that follows `before` in its ring, or is alone if that is TD_NONE. */
static uint32_t insert_cell(TdTally *tally, uint32_t before, uint32_t block) {
    uint32_t cell = tally->cells->len;
    TdCellLink link = {block, before == TD_NONE ? cell : td_link_at(tally, before)->next};
    g_array_set_size(tally->cells, cell + 1);
    g_array_append_val(tally->links, link);
    if (before != TD_NONE)
        td_link_at(tally, before)->next = cell;
    return cell;
}

/* The cell becomes the key's current one. Blocks mostly come in order, so the search is short. */
uint64_t *td_tally_open_cell(TdTally *tally, uint32_t key, uint32_t block) {
    td_tally_need(tally);
    uint32_t cell = td_use_at(tally, key)->cell;
    while (cell != TD_NONE && td_link_at(tally, cell)->block != block) {
        uint32_t next = td_link_at(tally, cell)->next;
        bool passes = blocks_after(tally, block, next) <= blocks_after(tally, block, cell);
        if (passes && td_link_at(tally, next)->block != block)
            break;
        cell = next;
    }
    if (cell == TD_NONE || td_link_at(tally, cell)->block != block)
        cell = insert_cell(tally, cell, block);
    td_use_at(tally, key)->cell = cell;
    td_use_at(tally, key)->block = block;
    return td_cell_at(tally, cell);
}

uint64_t td_tally_own_cells(const TdTally *tally, uint32_t key,
                            const uint64_t *cells[TD_N_BLOCKS + 1]) {
    td_tally_need(tally);
    uint64_t blocks = 0;
    for (uint32_t cell = td_use_at(tally, key)->cell; cell != TD_NONE;
         cell = td_next_cell(tally, key, cell)) {
        cells[td_link_at(tally, cell)->block] = td_cell_at(tally, cell);
        blocks |= UINT64_C(1) << td_link_at(tally, cell)->block;
    }
    return blocks;
}
