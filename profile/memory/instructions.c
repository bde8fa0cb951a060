#include "profile/memory/instructions.h"

#include "profile/memory/shapes.h"

#include <string.h>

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
    if (labels->count == 0)
        return tally;
    /* A function and a location become an instruction, and the keys below them are copied. */
    uint32_t n_keys = td_tally_n_keys(located);
    g_autofree uint32_t *copies = memset(g_new(uint32_t, n_keys), 0xff, n_keys * sizeof *copies);
    for (uint32_t key = 1; key < n_keys; key++) {
        uint32_t parent = td_tally_parent(located, key), label = td_tally_label(located, key);
        if (copies[parent] != TD_NONE) {
            copies[key] = td_tally_key(tally, copies[parent], label);
            td_tally_merge_key(tally, copies[key], located, key, NULL);
        } else if (parent != TD_TALLY_ROOT && td_tally_parent(located, parent) == TD_TALLY_ROOT) {
            uint32_t instruction =
                td_index_get(labels, td_pair_key(td_tally_label(located, parent), label));
            if (instruction != TD_NONE)
                copies[key] = td_tally_key(tally, TD_TALLY_ROOT, instruction);
        }
    }
    return tally;
}
