#include "profile/store/tallies.h"

#include "profile/store/format_1/steps.h"
#include "profile/tally/sums.h"

#include <string.h>

enum {
    MASK_BITS = 64,
    FINEST_SHIFT = 10,  /* at which perf stat's intervals stood one to a slice */
    LONGEST_SHIFT = 57, /* at which the slices span every 64-bit time */
};

G_STATIC_ASSERT(TD_N_SLICES == 128 && TD_FINEST_SAMPLED_SLICE == 1 << FINEST_SHIFT &&
                TD_N_BLOCKS == 32);

/* A `:S` group had two more classes after today's, and then the number of samples in the key that
 * came four after another in it. There were no pairs. */
enum {
    RETURNING = TD_N_CLASSES + 1, /* windows that entered the key right after one that left it */
    N_OLD_CLASSES,
};

static size_t old_width(const TdSeries *series) {
    return series->method == TD_METHOD_LEADER ? (series->n_events + 1U) * N_OLD_CLASSES + 1
                                              : series->n_events + 1U;
}

/* Matches two samples apart lie a third of the way from those one apart to those four apart. Only a
 * linear rule will do, since it must hold for every sum of cells. */
static void convert_group(const TdSeries *series, const uint64_t *old, uint64_t *sums) {
    memcpy(sums, old, td_class_offset(series, TD_N_CLASSES) * sizeof *old);
    uint64_t one_apart = old[td_class_offset(series, TD_WINDOWS_WITHIN)];
    uint64_t four_apart = old[old_width(series) - 1];
    uint64_t matches = (2 * one_apart + four_apart + 1) / 3;
    sums[td_sequence_offset(series, TD_SEQUENCE_MATCH)] = matches;
    sums[td_sequence_offset(series, TD_SEQUENCE_TRIPLE)] =
        matches - old[(size_t)(series->n_events + 1U) * RETURNING];
}

static void convert_cell(const TdCellLayout *layout, const uint64_t *old, uint64_t *cell) {
    for (size_t s = 0; s < layout->n_series; old += old_width(&layout->series[s++])) {
        const TdSeries *series = &layout->series[s];
        if (series->method == TD_METHOD_LEADER)
            convert_group(series, old, cell + layout->offsets[s]);
        else
            memcpy(cell + layout->offsets[s], old, old_width(series) * sizeof *old);
    }
}

static uint64_t get_mask(TdFields *section, size_t n_bits) {
    uint64_t mask = td_get_number(section);
    bool known = n_bits >= MASK_BITS || mask >> n_bits == 0;
    return td_fields_expect(section, known, "a table of counts has an unknown sum") ? mask : 0;
}

static void read_cells(TdTally *tally, uint32_t key, uint64_t *old, size_t width,
                       TdFields *section) {
    for (uint64_t blocks = get_mask(section, TD_N_BLOCKS + 1); blocks && !section->fault;
         blocks &= blocks - 1) {
        memset(old, 0, width * sizeof *old);
        for (size_t start = 0; start < width; start += MASK_BITS)
            for (uint64_t mask = get_mask(section, width - start); mask; mask &= mask - 1)
                old[start + __builtin_ctzll(mask)] = td_get_number(section);
        convert_cell(td_tally_layout(tally), old,
                     td_tally_open_cell(tally, key, __builtin_ctzll(blocks)));
    }
}

/* Sums that are of no use now follow the keys. */
void td_read_tally_1(TdProfile *profile, TdShape shape, TdFields *section) {
    TdTally *tally = td_profile_open_tally(profile, shape);
    size_t width = 0;
    for (size_t s = 0; s < profile->n_series; s++)
        width += old_width(&profile->series[s]);
    g_autofree uint64_t *old = g_new(uint64_t, width + 1);
    uint64_t n_keys = td_get_number(section);
    read_cells(tally, TD_TALLY_ROOT, old, width, section);
    for (uint32_t key = 1; key < n_keys && !section->fault; key++) {
        uint64_t distance = td_get_number(section);
        td_load_key(tally, profile->labels, distance,
                    td_get_below(section, td_labels_count(profile->labels)), section);
        read_cells(tally, key, old, width, section);
    }
}

static void read_slice(TdTally *timeline, uint32_t key, TdFields *section) {
    const TdCellLayout *layout = td_tally_layout(timeline);
    uint64_t *cell = td_tally_open_cell(timeline, key, 0);
    for (size_t s = 0; s < layout->n_series; s++)
        for (size_t i = 0; i < layout->series[s].n_events; i++)
            cell[layout->offsets[s] + 1 + i] += td_get_number(section);
}

void td_read_timeline_1(TdProfile *profile, uint32_t n_labels, uint64_t interval,
                        TdFields *section) {
    TdTally *timeline = td_profile_open_tally(profile, TD_TIMELINE_SHAPE);
    uint32_t shift = td_get_below(section, LONGEST_SHIFT + 1);
    profile->slicing = (TdSlicing){interval ? interval : TD_FINEST_SAMPLED_SLICE,
                                   MAX(shift, FINEST_SHIFT) - FINEST_SHIFT};
    while (td_fields_remain(section)) {
        uint32_t stored = td_get_below(section, n_labels + 1);
        uint32_t lane =
            td_tally_key(timeline, TD_TALLY_ROOT,
                         stored ? stored - 1 : td_labels_intern(profile->labels, TD_NO_THREAD));
        uint32_t slice = td_get_below(section, TD_N_SLICES);
        uint32_t end = slice + td_get_below(section, TD_N_SLICES - slice + 1);
        for (; slice < end && !section->fault; slice++)
            read_slice(timeline,
                       td_tally_key(timeline, lane, td_slice_label(profile->labels, slice)),
                       section);
    }
}
