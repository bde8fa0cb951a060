#include "profile/tally/private.h"

/* Block meets block: a sum of independent blocks is as independent of the others as they were. */
void td_tally_merge_key(TdTally *into, uint32_t into_key, const TdTally *from, uint32_t from_key,
                        const uint32_t *series_map) {
    const TdCellLayout *ours = &into->layout, *theirs = &from->layout;
    td_tally_need(from);
    g_clear_pointer(&into->subtrees, td_subtrees_free);
    for (uint32_t cell = td_use_at(from, from_key)->cell; cell != TD_NONE;
         cell = td_next_cell(from, from_key, cell)) {
        uint64_t *to = td_tally_open_cell(into, into_key,
                                          ours->has_classes ? td_link_at(from, cell)->block : 0);
        const uint64_t *words = td_cell_at(from, cell);
        for (size_t s = 0; s < theirs->n_series; s++) {
            const size_t *place = &ours->offsets[series_map ? series_map[s] : s];
            td_add_words(to + place[0], words + theirs->offsets[s],
                         MIN(place[1] - place[0], theirs->offsets[s + 1] - theirs->offsets[s]));
        }
        if (theirs->has_pairs && ours->has_classes)
            td_add_words(to + ours->offsets[ours->n_series],
                         words + theirs->offsets[theirs->n_series], TD_N_PAIRS);
    }
}

/* Maps the labels of `by`, or of all dimensions for TD_N_DIMENSIONS. */
static void merge(TdTally *into, const TdTally *from, TdDimension by, const uint32_t *label_map,
                  const uint32_t *series_map) {
    g_autofree uint32_t *key_map = g_new0(uint32_t, from->keys->len);
    td_tally_merge_key(into, TD_TALLY_ROOT, from, TD_TALLY_ROOT, series_map);
    for (uint32_t key = 1; key < from->keys->len; key++) {
        const TdKey *source = td_key_at(from, key);
        bool maps = label_map && (by == TD_N_DIMENSIONS || td_tally_dimension(from, key) == by);
        key_map[key] = td_tally_key(into, key_map[source->parent],
                                    maps ? label_map[source->label] : source->label);
        td_tally_merge_key(into, key_map[key], from, key, series_map);
    }
}

void td_tally_merge(TdTally *into, const TdTally *from, const uint32_t *label_map,
                    const uint32_t *series_map) {
    merge(into, from, TD_N_DIMENSIONS, label_map, series_map);
}

void td_tally_relabel(TdTally **tally, TdDimension by, const uint32_t *label_map) {
    g_autoptr(TdTally) original = *tally;
    *tally = td_tally_new_like(original, original->shape);
    merge(*tally, original, by, label_map, NULL);
}
