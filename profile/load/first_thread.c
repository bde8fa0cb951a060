#include "profile/load/first_thread.h"

#include "profile/tally/sums.h"

bool td_defers_first_thread(const TdProfile *profile, TdShape shape) {
    TdDimension by = shape.dimensions[1];
    return td_same_dimensions(shape, td_threads_shape(by)) && shape.sums == 0 &&
           td_dimensions[by].source == TD_FROM_CODE && td_profile_rows(profile, by);
}

static void add_remainders(TdTally *threads, const TdTally *rows, uint32_t thread) {
    g_autoptr(TdTally) rest = td_tally_new_like(rows, (TdShape){1, {TD_BY_TOTAL}, 0});
    td_tally_merge(rest, rows, NULL, NULL);
    const TdCellLayout *layout = td_tally_layout(rest);
    for (uint32_t key = 1; key < td_tally_n_keys(threads); key++) {
        if (td_tally_parent(threads, key) == TD_TALLY_ROOT)
            continue;
        uint32_t row = td_tally_key(rest, TD_TALLY_ROOT, td_tally_label(threads, key));
        const uint64_t *taken = td_tally_open_cell(threads, key, 0);
        uint64_t *left = td_tally_open_cell(rest, row, 0);
        for (size_t word = 0; word < layout->width; word++)
            left[word] -= taken[word];
    }
    uint32_t parent = td_tally_key(threads, TD_TALLY_ROOT, thread);
    for (uint32_t row = 1; row < td_tally_n_keys(rest); row++) {
        const uint64_t *left = td_tally_open_cell(rest, row, 0);
        uint64_t samples = 0;
        for (size_t series = 0; series < layout->n_series; series++)
            samples += left[layout->offsets[series]];
        if (samples)
            td_tally_merge_key(threads, td_tally_key(threads, parent, td_tally_label(rest, row)),
                               rest, row, NULL);
    }
}

void td_add_first_thread(TdProfile *profile, uint32_t thread) {
    for (size_t i = 0; i < profile->tallies->len && thread != TD_NONE; i++) {
        TdShape shape = td_tally_shape(profile->tallies->pdata[i]);
        if (td_defers_first_thread(profile, shape))
            add_remainders(profile->tallies->pdata[i],
                           td_profile_rows(profile, shape.dimensions[1]), thread);
    }
}
