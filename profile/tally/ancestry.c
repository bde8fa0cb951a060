#include "profile/tally/ancestry.h"

GArray *td_paths_new(void) {
    const uint32_t root[2 + TD_PATH_STRIDE] = {1, TD_TALLY_ROOT};
    return g_array_append_vals(g_array_new(FALSE, TRUE, sizeof *root), root, G_N_ELEMENTS(root));
}

static uint32_t above_chain(const TdTally *tally, uint32_t key) {
    return td_key_at(tally, td_key_at(tally, key)->chain)->parent;
}

uint32_t td_paths_add(GArray *paths, const TdTally *tally, uint32_t key) {
    uint32_t length = 0;
    for (uint32_t at = key; at != TD_NONE; at = above_chain(tally, at))
        length++;
    uint32_t place = paths->len - TD_PATH_STRIDE;
    g_array_set_size(paths, paths->len + 1 + length);
    uint32_t *path = &g_array_index(paths, uint32_t, place);
    for (path[0] = length; length > 0; key = above_chain(tally, key))
        path[length--] = key;
    return place;
}
