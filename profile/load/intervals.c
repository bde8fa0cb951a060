#include "profile/load/intervals.h"

/* Halves round up, and an interval that the end cuts short is a step too. */
static uint64_t count_steps(uint64_t length, uint64_t step) {
    return MAX(1, length / step + (length % step >= step - step / 2));
}

/* The mean of the whole intervals, which are all but the last. Where nothing was counted, as in a
 * sleep, there are no records, and so one seems to last several times the shortest. */
static uint64_t usual_length(const uint64_t *lengths, size_t n_whole) {
    uint64_t shortest = UINT64_MAX, sum = 0, count = 0;
    for (size_t i = 0; i < n_whole; i++)
        shortest = MIN(shortest, lengths[i]);
    for (size_t i = 0; i < n_whole; i++) {
        if (count_steps(lengths[i], shortest) == 1) {
            sum += lengths[i];
            count++;
        }
    }
    return td_whole_milliseconds(sum / MAX(count, 1));
}

void td_place_intervals(TdProfile *profile, const GArray *intervals) {
    size_t stride = 1 + profile->n_events, n_intervals = intervals->len / stride;
    /* One interval shows nothing over time. */
    if (n_intervals < 2)
        return;
    const uint64_t *words = (const uint64_t *)intervals->data;
    g_autofree uint64_t *lengths = g_new(uint64_t, n_intervals);
    for (size_t i = 0; i < n_intervals; i++)
        lengths[i] = words[i * stride] - (i ? words[(i - 1) * stride] : 0);

    TdSlicing *slicing = &profile->slicing;
    slicing->finest = usual_length(lengths, n_intervals - 1);
    uint64_t n_steps = 0;
    for (size_t i = 0; i < n_intervals; i++)
        n_steps += count_steps(lengths[i], slicing->finest);
    while ((n_steps - 1) >> slicing->doublings >= TD_N_SLICES)
        slicing->doublings++;

    TdTally *timeline = td_profile_open_tally(profile, TD_TIMELINE_SHAPE);
    uint32_t lane =
        td_tally_key(timeline, TD_TALLY_ROOT, td_labels_intern(profile->labels, TD_NO_THREAD));
    for (uint64_t i = 0, end = 0; i < n_intervals; i++) {
        end += count_steps(lengths[i], slicing->finest);
        uint32_t slice = td_slice_label(profile->labels, (end - 1) >> slicing->doublings);
        uint32_t key = td_tally_key(timeline, lane, slice);
        for (uint32_t event = 0; event < profile->n_events; event++)
            td_tally_add(
                timeline,
                &(TdWindow){&words[i * stride + 1 + event], .series = event, .sound = true}, key);
    }
}
