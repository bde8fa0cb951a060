/* Sums of counter windows under a tree of keys. A tally's shape says what each level of keys stands
 * for, and what is summed. The sums are integers, so tallies merge exactly in any order.
 *
 * A table of functions is a tally whose keys all hang from the root. The call tree is a deep one.
 * What is read from a key includes the keys below it. */
#pragma once

#include "base/event.h"
#include "base/index.h"
#include "profile/dimensions.h"

#include <glib.h>

typedef struct TdTally TdTally;

#define TD_TALLY_ROOT 0U

/* Events whose counts arrive together: a `:S` group, or one event that samples itself. */
typedef struct {
    uint32_t first_event;
    uint32_t n_events;
    TdMethod method;
    bool skids; /* it samples itself, and its samples land some way after what caused them */
    bool aside; /* it samples memory, beside events whose figures it must leave as they are */
} TdSeries;

/* What a series counted between two samples. */
typedef struct {
    const uint64_t *counts; /* one for each event of the series */
    uint32_t series;
    uint32_t track;  /* small number for the counters that were read; its windows come in order */
    uint32_t thread; /* small number likewise */
    bool sound;      /* false if it would corrupt a ratio: it then adds to plain counts alone */
    bool close;      /* it came just after its thread's last sample of a series that skids */
} TdWindow;

/* `series` cover the events in order, and are copied. */
TdTally *td_tally_new(TdShape shape, const TdSeries *series, size_t n_series);
void td_tally_free(TdTally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdTally, td_tally_free)

/* An empty tally for the same series. */
TdTally *td_tally_new_like(const TdTally *tally, TdShape shape);
TdShape td_tally_shape(const TdTally *tally);
/* To a shape with the same dimensions and sums, but for TD_SUM_CHARGED. */
void td_tally_rename(TdTally *tally, TdShape shape);

/* The key for `label` under `parent`, made if new. Keys are numbered from 0, parents first. */
uint32_t td_tally_key(TdTally *tally, uint32_t parent, uint32_t label);
/* The same, but TD_NONE if it or its parent is not there. */
uint32_t td_tally_find(const TdTally *tally, uint32_t parent, uint32_t label);

/* A hash of the labels that lead to a key; a million keys collide once in 30 million runs. It finds
 * a deep key without waiting for the memory of each key above. The root's is 0. */
typedef uint64_t TdKeyHash;
static inline TdKeyHash td_child_hash(TdKeyHash parent, uint32_t label) {
    return td_hash_mix(parent, label);
}
/* Gives the key that has a hash, or TD_NONE. It lasts as long as the tally. */
const TdIndex *td_tally_index(const TdTally *tally);

uint32_t td_tally_n_keys(const TdTally *tally);
uint32_t td_tally_parent(const TdTally *tally, uint32_t key); /* TD_NONE for the root */
uint32_t td_tally_label(const TdTally *tally, uint32_t key);  /* TD_NONE for the root */

/* What the key's label stands for; TD_BY_TOTAL for the root. */
TdDimension td_tally_dimension(const TdTally *tally, uint32_t key);

/* Adds a window that ended in `key`. TD_NONE is for one that a filter dropped: it adds to no plain
 * count, but still tells what the keys before it were mixed with. */
void td_tally_add(TdTally *tally, const TdWindow *window, uint32_t key);

/* The same for several windows, whose sums it fetches from memory side by side. */
void td_tally_add_many(TdTally *tally, const TdWindow *windows, const uint32_t *keys, size_t count);

/* Adds `from` to `into`, with the kinds of sum that both have. The maps give, for
 * each of from's labels and series, the number that it has in `into`; NULL for the same. */
void td_tally_merge(TdTally *into, const TdTally *from, const uint32_t *label_map,
                    const uint32_t *series_map);

/* The same for one key's own sums. */
void td_tally_merge_key(TdTally *into, uint32_t into_key, const TdTally *from, uint32_t from_key,
                        const uint32_t *series_map);

/* Replaces `*tally` by one in which each label of one dimension has become `label_map`'s. */
void td_tally_relabel(TdTally **tally, TdDimension by, const uint32_t *label_map);

/* Reading comes after the last window or merge. The first read indexes the tally, so none takes it
 * as const. */

/* Adds the plain counts of each event, and the samples of each series, of the windows that ended
 * in or below `key`. */
void td_tally_add_plain(TdTally *tally, uint32_t key, uint64_t *counts, uint64_t *samples);
