#include "profile/view.h"

static void drop_loop_frames(TdProfile *profile) {
    const TdTally *stacks = td_profile_stacks(profile);
    TdTally *plain = td_tally_new_like(stacks, td_tally_shape(stacks));
    g_autofree uint32_t *copies = g_new0(uint32_t, td_tally_n_keys(stacks));
    for (uint32_t key = 0; key < td_tally_n_keys(stacks); key++) {
        if (key != TD_TALLY_ROOT) {
            uint32_t label = td_tally_label(stacks, key),
                     above = copies[td_tally_parent(stacks, key)];
            copies[key] = td_labels_get(profile->labels, label)->depth
                              ? above
                              : td_tally_key(plain, above, label);
        }
        td_tally_merge_key(plain, copies[key], stacks, key, NULL);
    }
    td_profile_drop_tally(profile, td_tally_shape(plain));
    g_ptr_array_add(profile->tallies, plain);
    profile->loop_frames = false;
    /* It was kept for its loops alone. */
    if (!profile->health[TD_HEALTH_STACKS])
        td_profile_drop_dimension(profile, TD_BY_STACK);
}

void td_profile_choose_view(TdProfile *profile, const TdProfileParts *parts, bool raw) {
    for (TdDimension by = 0; by < TD_N_DIMENSIONS; by++) {
        TdTally *charged = td_profile_tally(profile, td_charged_shape(by));
        if (charged && !raw) {
            td_profile_drop_tally(profile, td_rows_shape(by));
            td_tally_rename(charged, td_rows_shape(by));
            profile->charged[by] = true;
        }
        td_profile_drop_tally(profile, td_charged_shape(by));
    }
    if (raw)
        td_profile_drop_tally(profile, TD_SPOTS_SHAPE);
    if (profile->loop_frames && parts->frames != TD_BY_LOOP && td_profile_stacks(profile))
        drop_loop_frames(profile);
}
