/* Where a tally keeps its sums, for the estimator and the store. docs/accuracy.md says what each
 * is for.
 *
 * A cell is the words of one key in one block of time. It holds each series in turn, and then
 * the pairs, if any series skids. A `:S` group has every class of window, and then its sequences.
 * Any other series has the first class alone.
 *
 * A tally without estimates has only block 0, and only the first class of every series. In a
 * tally of latencies, each series has one event, whose count is the latency. */
#pragma once

#include "profile/tally/tally.h"

enum {
    TD_N_BLOCKS = 32, /* stretches of the stream are dealt out among these in turn */
    TD_FEW_BLOCKS = 8,
    TD_UNSOUND_BLOCK = TD_N_BLOCKS, /* one more, whose first class holds the unsound windows */
};

/* Each class is the number of windows, and then the sum of each event. */
typedef enum {
    TD_WINDOWS_ENDING,   /* ended in the key */
    TD_WINDOWS_STARTING, /* began in it */
    TD_WINDOWS_WITHIN,   /* did both */
    TD_N_CLASSES,
} TdWindowClass;

/* Samples in the key, counted by where the group's two samples before them fell. */
typedef enum {
    TD_SEQUENCE_MATCH,  /* the earlier of the two was in the key */
    TD_SEQUENCE_TRIPLE, /* both were */
    TD_N_SEQUENCES,
} TdSequence;

/* Samples in the key of all the series that skid, counted by the sample before them. */
typedef enum {
    TD_PAIRS_REPEATED,       /* the same event's was in the key too */
    TD_PAIRS_CLOSE,          /* the thread's, of any such event, came just before */
    TD_PAIRS_CLOSE_REPEATED, /* and was in the key too */
    TD_N_PAIRS,
} TdPairs;

typedef struct {
    size_t n_series;
    size_t n_events;
    TdSeries *series;
    size_t *offsets;  /* where each series begins in a cell, and then where the pairs do */
    bool has_classes; /* for groups */
    bool has_pairs;
    size_t width; /* of a cell, in words */
} TdCellLayout;

/* Where a class stands among its series' words. */
static inline size_t td_class_offset(const TdSeries *series, TdWindowClass class) {
    return (size_t) class * (series->n_events + 1U);
}

static inline size_t td_sequence_offset(const TdSeries *series, TdSequence sequence) {
    return td_class_offset(series, TD_N_CLASSES) + sequence;
}

/* In pairs: a group has too few events for the compiler to think vectors worth it. */
static inline void td_add_words(uint64_t *restrict to, const uint64_t *restrict from, size_t n) {
    typedef uint64_t Pair __attribute__((vector_size(16), aligned(8)));
    if (n % 2)
        to[n - 1] += from[n - 1];
    for (size_t i = 0; i < n / 2; i++)
        ((Pair *)to)[i] += ((const Pair *)from)[i];
}

const TdCellLayout *td_tally_layout(const TdTally *tally);

/* Adds the cells of `key`, and of the keys below it, to `cells`: one for each of the TD_N_BLOCKS +
 * 1 blocks. A loaded tally may hold sums that contradict each other. */
void td_tally_gather(TdTally *tally, uint32_t key, uint64_t *cells);

/* The key's own cell for `block`, made if new. Cells move at the next call. */
uint64_t *td_tally_open_cell(TdTally *tally, uint32_t key, uint32_t block);

/* Writes the key's own cells at their blocks' places, and gives a mask of those blocks. */
uint64_t td_tally_own_cells(const TdTally *tally, uint32_t key,
                            const uint64_t *cells[TD_N_BLOCKS + 1]);
