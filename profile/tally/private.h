/* The inside of a tally, for this folder alone. */
#pragma once

#include "profile/tally/sums.h"

typedef struct TdStream TdStream;
typedef struct TdSubtrees TdSubtrees;

typedef struct {
    uint32_t parent, label;
    uint32_t cell; /* the first of its list, and the one that windows go to; or TD_NONE */
    uint32_t stay; /* windows since that cell became the first */
} TdKey;

typedef struct {
    uint32_t block;
    uint32_t next; /* the key's next cell, or TD_NONE */
} TdCellLink;

typedef struct {
    uint32_t from, to;
    uint64_t windows;
} TdMoves;

struct TdTally {
    TdCellLayout layout;
    GArray *keys;         /* of TdKey */
    TdIndex children;     /* keys by parent and label */
    GArray *links;        /* of TdCellLink, one for each cell */
    GArray *cells;        /* each element is a whole cell */
    GArray *moves;        /* of TdMoves */
    TdIndex move_index;   /* by their two keys */
    TdStream *stream;     /* NULL unless windows are arriving */
    TdSubtrees *subtrees; /* NULL unless it has been read since it last changed */
};

static inline TdKey *td_key_at(const TdTally *tally, uint32_t key) {
    return &g_array_index(tally->keys, TdKey, key);
}

static inline TdCellLink *td_link_at(const TdTally *tally, uint32_t cell) {
    return &g_array_index(tally->links, TdCellLink, cell);
}

static inline uint64_t *td_cell_at(const TdTally *tally, uint32_t cell) {
    return &g_array_index(tally->cells, uint64_t, cell * tally->layout.width);
}

static inline void td_add_words(uint64_t *restrict to, const uint64_t *restrict from, size_t n) {
    for (size_t i = 0; i < n; i++)
        to[i] += from[i];
}

/* The key's cell for `block`, made if new, and now the first of its list. Cells move at the next
 * call. */
uint64_t *td_tally_open_cell(TdTally *tally, uint32_t key, uint32_t block);

void td_tally_add_moves(TdTally *tally, TdMoves moves);

void td_stream_free(TdStream *stream);
void td_subtrees_free(TdSubtrees *subtrees);
