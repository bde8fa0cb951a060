/* What a tally sums, for the estimator. docs/accuracy.md says what each sum is for.
 *
 * A cell is the words of one key in one block of time. It holds each series in turn, and then the
 * pairs, if any series skids. A `:S` group has every class of window, and then its sequences. Any
 * other series has the first class alone. */
#pragma once

#include "profile/tally/tally.h"

enum {
    TD_N_BLOCKS = 32,               /* stretches of the stream are dealt out among these in turn */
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
    size_t *offsets; /* where each series begins in a cell, and then where the pairs do */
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

const TdCellLayout *td_tally_layout(const TdTally *tally);

/* Adds the cells of `key`, and of the keys below it, to `cells`: one for each of the TD_N_BLOCKS +
 * 1 blocks. A loaded tally may hold sums that contradict each other. */
void td_tally_gather(TdTally *tally, uint32_t key, uint64_t *cells);

/* How another format of saved profile lays out a cell. */
typedef struct {
    size_t width;
    void (*convert)(const TdCellLayout *layout, const uint64_t *stored, uint64_t *cell);
} TdStoredCells;

/* Appends the tally to `words`, which depend on its keys' order and its sums alone. The bytes on
 * disk are the store's business. */
void td_tally_save(const TdTally *tally, GArray *words /* of uint64_t */);
/* The reverse, for words that may be damaged. Labels must be below `n_labels`. `stored` is NULL for
 * cells as they are now. */
TdTally *td_tally_load(const TdSeries *series, size_t n_series, uint32_t n_labels,
                       const TdStoredCells *stored, const uint64_t *words, size_t n_words,
                       GError **error);
