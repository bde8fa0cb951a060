#include "profile/load/intervals.h"

/* Halves round up, and an interval that the end cuts short is a step too. */
static uint64_t count_steps(uint64_t length, uint64_t step) {
    return MAX(1, length / step + (length % step >= step - step / 2));
}

typedef struct {
    const uint64_t *words;
    size_t stride, n_intervals;
} Run;

static Run run_at(const TdProfile *profile, const GPtrArray *runs, size_t index) {
    const GArray *intervals = runs->pdata[index];
    size_t stride = 1 + profile->n_events;
    return (Run){(const uint64_t *)intervals->data, stride, intervals->len / stride};
}

static uint64_t length_of(Run run, size_t i) {
    return run.words[i * run.stride] - (i ? run.words[(i - 1) * run.stride] : 0);
}

/* The mean of the whole intervals, which are all but the last. Where nothing was counted, as in a
 * sleep, there are no records, and so one seems to last several times the shortest. */
static uint64_t usual_length(Run run) {
    uint64_t shortest = UINT64_MAX, sum = 0, count = 0;
    for (size_t i = 0; i + 1 < run.n_intervals; i++)
        shortest = MIN(shortest, length_of(run, i));
    for (size_t i = 0; i + 1 < run.n_intervals; i++) {
        if (count_steps(length_of(run, i), shortest) == 1) {
            sum += length_of(run, i);
            count++;
        }
    }
    return td_whole_milliseconds(sum / MAX(count, 1));
}

/* The interval that the runs share, or 0. One interval shows nothing over time, and perf's timer
 * may run late by a fifth. */
static uint64_t common_length(const TdProfile *profile, const GPtrArray *runs) {
    uint64_t shortest = UINT64_MAX, longest = 0;
    for (size_t i = 0; i < runs->len; i++) {
        Run run = run_at(profile, runs, i);
        if (run.n_intervals < 2)
            return 0;
        shortest = MIN(shortest, usual_length(run));
        longest = MAX(longest, usual_length(run));
    }
    return longest && longest - shortest <= shortest / 5 ? shortest : 0;
}

static void place_run(TdProfile *profile, Run run) {
    TdTally *timeline = td_profile_open_tally(profile, TD_TIMELINE_SHAPE);
    uint32_t lane =
        td_tally_key(timeline, TD_TALLY_ROOT, td_labels_intern(profile->labels, TD_NO_THREAD));
    for (uint64_t i = 0, end = 0; i < run.n_intervals; i++) {
        end += count_steps(length_of(run, i), profile->slicing.finest);
        uint32_t slice = td_slice_label(profile->labels, (end - 1) >> profile->slicing.doublings);
        uint32_t key = td_tally_key(timeline, lane, slice);
        for (uint32_t event = 0; event < profile->n_events; event++)
            td_tally_add(
                timeline,
                &(TdWindow){&run.words[i * run.stride + 1 + event], .series = event, .sound = true},
                key);
    }
}

void td_place_intervals(TdProfile *profile, const GPtrArray *runs) {
    uint64_t step = common_length(profile, runs);
    if (!step)
        return;
    TdSlicing *slicing = &profile->slicing;
    slicing->finest = step;
    for (size_t i = 0; i < runs->len; i++) {
        Run run = run_at(profile, runs, i);
        uint64_t n_steps = 0;
        for (size_t at = 0; at < run.n_intervals; at++)
            n_steps += count_steps(length_of(run, at), step);
        while ((n_steps - 1) >> slicing->doublings >= TD_N_SLICES)
            slicing->doublings++;
    }
    for (size_t i = 0; i < runs->len; i++)
        place_run(profile, run_at(profile, runs, i));
}
