#include "profile/memory/instructions.h"

#include "profile/key_paths.h"
#include "profile/memory/shapes.h"

void td_note_instruction(const TdMachineCode *code, const TdShift *shift, uint32_t label,
                         TdIndex *labels) {
    const TdProfile *profile = code->profile;
    if (shift->charged == shift->sampled &&
        profile->events[profile->series[shift->series].first_event].memory.sources)
        td_index_set(
            labels,
            td_pair_key(g_array_index(code->addresses->all, TdAddress, shift->address).function,
                        g_array_index(code->locations, uint32_t, shift->address)),
            label);
}

TdTally *td_accesses_by_instruction(const TdMachineCode *code, const TdIndex *labels) {
    const TdTally *located = td_profile_tally(code->profile, TD_LOCATED_ACCESSES_SHAPE);
    if (!located)
        return NULL;
    TdTally *tally = td_tally_new_like(located, td_accesses_shape(TD_BY_INSTRUCTION));
    for (uint32_t key = 1; key < td_tally_n_keys(located); key++) {
        uint32_t path[TD_N_DIMENSIONS];
        if (!td_tally_path(located, key, path))
            continue;
        path[TD_BY_INSTRUCTION] =
            td_index_get(labels, td_pair_key(path[TD_BY_FUNCTION], path[TD_BY_LOCATION]));
        if (path[TD_BY_INSTRUCTION] != TD_NONE)
            td_tally_merge_key(tally, td_tally_follow(tally, path), located, key, NULL);
    }
    return tally;
}
