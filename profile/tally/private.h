/* The inside of a tally, for this folder alone. */
#pragma once

#include "profile/tally/shelf.h"
#include "profile/tally/sums.h"

typedef struct TdStream TdStream;
typedef struct TdSubtrees TdSubtrees;

typedef struct {
    TdKeyHash hash;
    uint32_t parent, label;
    uint32_t chain; /* the first key of its chain: see ancestry.h */
    bool has_children;
} TdKey;

/* What a window needs of its key, apart from the rest so that more keys fit the cache. */
typedef struct {
    uint32_t cell;  /* the one that windows go to, or TD_NONE if it has none */
    uint32_t block; /* that cell's */
    uint32_t stay;  /* windows since it came to that cell */
    uint32_t path;  /* in the stream's paths; 0 until its first sample */
} TdUse;

typedef struct {
    uint32_t block;
    uint32_t next; /* a key's cells form a ring, in the order of their blocks */
} TdCellLink;

struct TdTally {
    TdShape shape;
    TdCellLayout layout;
    bool deep;            /* some key hangs from another than the root */
    GArray *keys;         /* of TdKey */
    GArray *uses;         /* of TdUse, one for each key */
    TdIndex children;     /* keys by their hashes */
    GArray *links;        /* of TdCellLink, one for each cell */
    GArray *cells;        /* each element is a whole cell */
    TdStream *stream;     /* NULL unless windows are arriving */
    TdSubtrees *subtrees; /* NULL unless it has been read since it last changed */

    TdShelf *shelf;    /* or NULL */
    const void *owner; /* equal for the tallies of one profile on it */
    uint8_t *packed;   /* if not NULL, it stands for the uses, children, links and cells */
};

void td_tally_unpack(TdTally *tally);
void td_tally_leave_shelf(TdTally *tally);

/* Comes before any use of what may be packed. */
static inline void td_tally_need(const TdTally *tally) {
    if (G_UNLIKELY(tally->packed))
        td_tally_unpack((TdTally *)tally);
}

static inline TdKey *td_key_at(const TdTally *tally, uint32_t key) {
    return &g_array_index(tally->keys, TdKey, key);
}

static inline TdUse *td_use_at(const TdTally *tally, uint32_t key) {
    return &g_array_index(tally->uses, TdUse, key);
}

static inline TdCellLink *td_link_at(const TdTally *tally, uint32_t cell) {
    return &g_array_index(tally->links, TdCellLink, cell);
}

static inline uint64_t *td_cell_at(const TdTally *tally, uint32_t cell) {
    return &g_array_index(tally->cells, uint64_t, cell * tally->layout.width);
}

static inline void td_prefetch_words(const uint64_t *words, size_t first, size_t last) {
    const size_t words_per_line = 8;
    for (size_t word = first; word < last; word += words_per_line)
        td_prefetch(words + word);
    td_prefetch(words + last);
}

/* For going once round a key's cells from its current one: TD_NONE after the last. */
static inline uint32_t td_next_cell(const TdTally *tally, uint32_t key, uint32_t cell) {
    uint32_t next = td_link_at(tally, cell)->next;
    return next == td_use_at(tally, key)->cell ? TD_NONE : next;
}

void td_stream_free(TdStream *stream);
void td_subtrees_free(TdSubtrees *subtrees);
