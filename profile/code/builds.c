#include "profile/code/builds.h"

void td_restore_paths(TdProfile *profile) {
    const TdTally *builds = td_profile_tally(profile, TD_BUILDS_SHAPE);
    if (!builds || profile->sources->len < 2)
        return;
    TdIndex chosen = {0};
    for (uint32_t key = 1; key < td_tally_n_keys(builds); key++) {
        const TdLabel *build = td_labels_get(profile->labels, td_tally_label(builds, key));
        if (build->file && (td_index_get(&chosen, td_build_of(build)) == TD_NONE ||
                            g_file_test(build->file, G_FILE_TEST_IS_REGULAR)))
            td_index_set(&chosen, td_build_of(build), td_tally_label(builds, key));
    }
    uint32_t n_labels = td_labels_count(profile->labels);
    g_autofree uint32_t *map = g_new(uint32_t, n_labels + 1);
    for (uint32_t i = 0; i < n_labels; i++) {
        TdLabel label = *td_labels_get(profile->labels, i);
        uint32_t build = label.offset ? td_index_get(&chosen, td_build_of(&label)) : TD_NONE;
        if (build != TD_NONE)
            label.dso = td_labels_get(profile->labels, build)->file;
        map[i] = build == TD_NONE ? i : td_labels_intern(profile->labels, &label);
    }
    td_index_clear(&chosen);
    td_profile_relabel(profile, TD_BY_LOCATION, map);
}
