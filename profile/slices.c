#include "profile/slices.h"

uint64_t td_whole_milliseconds(uint64_t interval) {
    const uint64_t millisecond = 1000000;
    return MAX(1, (MIN(interval, INT64_MAX) + millisecond / 2) / millisecond) * millisecond;
}

uint32_t td_slice_label(TdLabels *labels, uint32_t slice) {
    return td_labels_intern(labels, &(TdLabel){.number = (int32_t)slice});
}

uint32_t *td_slice_map(TdLabels *labels, uint32_t doublings) {
    uint32_t *map = g_new0(uint32_t, td_labels_count(labels) + TD_N_SLICES);
    for (uint64_t slice = 0; slice < TD_N_SLICES; slice++)
        map[td_slice_label(labels, slice)] = td_slice_label(labels, slice >> doublings);
    return map;
}
