#include "profile/key_paths.h"

bool td_tally_path(const TdTally *tally, uint32_t key, uint32_t labels[TD_N_DIMENSIONS]) {
    TdShape shape = td_tally_shape(tally);
    uint32_t depth = 0;
    for (uint32_t above = key; above != TD_TALLY_ROOT; above = td_tally_parent(tally, above))
        depth++;
    for (TdDimension by = 0; by < TD_N_DIMENSIONS; by++)
        labels[by] = TD_NONE;
    for (uint32_t level = depth; level-- > 0; key = td_tally_parent(tally, key))
        if (level < shape.n_dimensions)
            labels[shape.dimensions[level]] = td_tally_label(tally, key);
    return depth == shape.n_dimensions;
}

uint32_t td_tally_follow(TdTally *tally, const uint32_t labels[TD_N_DIMENSIONS]) {
    TdShape shape = td_tally_shape(tally);
    uint32_t key = TD_TALLY_ROOT;
    for (uint32_t i = 0; i < shape.n_dimensions && labels[shape.dimensions[i]] != TD_NONE; i++)
        key = td_tally_key(tally, key, labels[shape.dimensions[i]]);
    return key;
}
