/* A tally as words.
 *
 * First comes the number of keys. Each key but the root then has the distance back to its parent,
 * and its label. Every key has a mask of its blocks, and then a cell for each, in rising order. A
 * cell goes in pieces of 64 words: a mask of those that are not zero, and then those. */
#include "base/error.h"
#include "profile/tally/private.h"

#include <string.h>

enum {
    MASK_BITS = 64
};

static void put(GArray *words, uint64_t word) {
    g_array_append_val(words, word);
}

static void save_cell(const uint64_t *cell, size_t width, GArray *words) {
    for (size_t start = 0; start < width; start += MASK_BITS) {
        uint64_t piece[1 + MASK_BITS];
        unsigned length = 1;
        piece[0] = 0;
        for (size_t i = 0; i < MIN(MASK_BITS, width - start); i++)
            if (cell[start + i]) {
                piece[0] |= UINT64_C(1) << i;
                piece[length++] = cell[start + i];
            }
        g_array_append_vals(words, piece, length);
    }
}

static void save_cells(const TdTally *tally, uint32_t key, GArray *words) {
    uint32_t cells[TD_N_BLOCKS + 1] = {0};
    uint64_t blocks = 0;
    for (uint32_t cell = td_use_at(tally, key)->cell; cell != TD_NONE;
         cell = td_next_cell(tally, key, cell)) {
        cells[td_link_at(tally, cell)->block] = cell;
        blocks |= UINT64_C(1) << td_link_at(tally, cell)->block;
    }
    put(words, blocks);
    for (; blocks; blocks &= blocks - 1)
        save_cell(td_cell_at(tally, cells[__builtin_ctzll(blocks)]), tally->layout.width, words);
}

void td_tally_save(const TdTally *tally, GArray *words) {
    put(words, tally->keys->len);
    for (uint32_t key = 0; key < tally->keys->len; key++) {
        if (key != TD_TALLY_ROOT) {
            put(words, key - td_key_at(tally, key)->parent);
            put(words, td_key_at(tally, key)->label);
        }
        save_cells(tally, key, words);
    }
}

typedef struct {
    const uint64_t *words;
    size_t left;
    const TdStoredCells *stored;
    uint64_t *stored_cell;
    GError **error;
} Cursor;

static bool take(Cursor *cursor, uint64_t *word) {
    if (cursor->left == 0)
        return td_fail(cursor->error, TD_ERROR_MALFORMED, "a table of counts ends early");
    cursor->left--;
    *word = *cursor->words++;
    return true;
}

static bool take_mask(Cursor *cursor, size_t n_bits, uint64_t *mask) {
    if (!take(cursor, mask))
        return false;
    if (n_bits < MASK_BITS && *mask >> n_bits)
        return td_fail(cursor->error, TD_ERROR_MALFORMED, "a table of counts has an unknown sum");
    return true;
}

static bool load_cell(Cursor *cursor, uint64_t *cell, size_t width) {
    for (size_t start = 0; start < width; start += MASK_BITS) {
        uint64_t mask = 0;
        if (!take_mask(cursor, width - start, &mask))
            return false;
        for (; mask; mask &= mask - 1)
            if (!take(cursor, &cell[start + __builtin_ctzll(mask)]))
                return false;
    }
    return true;
}

static bool load_any_cell(Cursor *cursor, const TdCellLayout *layout, uint64_t *cell) {
    if (!cursor->stored)
        return load_cell(cursor, cell, layout->width);
    memset(cursor->stored_cell, 0, cursor->stored->width * sizeof *cell);
    if (!load_cell(cursor, cursor->stored_cell, cursor->stored->width))
        return false;
    cursor->stored->convert(layout, cursor->stored_cell, cell);
    return true;
}

static bool load_cells(Cursor *cursor, TdTally *tally, uint32_t key) {
    uint64_t blocks = 0;
    if (!take_mask(cursor, TD_N_BLOCKS + 1, &blocks))
        return false;
    for (; blocks; blocks &= blocks - 1)
        if (!load_any_cell(cursor, &tally->layout,
                           td_tally_open_cell(tally, key, __builtin_ctzll(blocks))))
            return false;
    return true;
}

static bool load_key(Cursor *cursor, TdTally *tally, uint32_t n_labels) {
    uint32_t key = tally->keys->len;
    uint64_t distance = 0;
    uint64_t label = 0;
    if (!take(cursor, &distance) || !take(cursor, &label))
        return false;
    if (distance == 0 || distance > key || label >= n_labels ||
        td_tally_key(tally, key - distance, label) != key)
        return td_fail(cursor->error, TD_ERROR_MALFORMED, "a table of counts has a misplaced row");
    return load_cells(cursor, tally, key);
}

static bool load(Cursor *cursor, TdTally *tally, uint32_t n_labels) {
    uint64_t n_keys = 0;
    if (!take(cursor, &n_keys) || !load_cells(cursor, tally, TD_TALLY_ROOT))
        return false;
    while (tally->keys->len < n_keys)
        if (!load_key(cursor, tally, n_labels))
            return false;
    /* Format 1 went on with sums that are of no use now. */
    return cursor->stored || cursor->left == 0 ||
           td_fail(cursor->error, TD_ERROR_MALFORMED, "a table of counts goes on past its end");
}

TdTally *td_tally_load(const TdSeries *series, size_t n_series, uint32_t n_labels,
                       const TdStoredCells *stored, const uint64_t *words, size_t n_words,
                       GError **error) {
    g_autoptr(TdTally) tally = td_tally_new(series, n_series);
    g_autofree uint64_t *stored_cell = stored ? g_new(uint64_t, stored->width) : NULL;
    Cursor cursor = {words, n_words, stored, stored_cell, error};
    return load(&cursor, tally, n_labels) ? g_steal_pointer(&tally) : NULL;
}
