#include "profile/load/address_sums.h"

#include "profile/load/queue.h"
#include "profile/tally/sums.h"

#include <string.h>

static size_t width_of(const TdAddressSums *sums) {
    return sums->profile->n_series + sums->profile->n_events;
}

static uint64_t *row_at(const TdAddressSums *sums, uint32_t number) {
    return (uint64_t *)sums->rows->data + number * width_of(sums);
}

TdAddressSums *td_address_sums_new(const TdProfile *profile) {
    TdAddressSums *sums = g_new(TdAddressSums, 1);
    sums->profile = profile;
    sums->addresses = g_array_new(FALSE, FALSE, sizeof(TdAddress));
    sums->rows = g_array_new(FALSE, TRUE, MAX(width_of(sums), 1) * sizeof(uint64_t));
    return sums;
}

void td_address_sums_free(TdAddressSums *sums) {
    g_array_unref(sums->addresses);
    g_array_unref(sums->rows);
    g_free(sums);
}

void td_address_sums_add(TdAddressSums *sums, const TdWindow *windows, const uint32_t *numbers,
                         size_t count) {
    uint32_t needed = 0;
    for (size_t i = 0; i < count; i++)
        needed = MAX(needed, numbers[i] + 1);
    if (sums->rows->len < needed)
        g_array_set_size(sums->rows, needed);
    const TdSeries *series = sums->profile->series;
    uint64_t *rows = row_at(sums, 0), *words[TD_BATCH_MESSAGES];
    size_t width = width_of(sums);
    for (size_t i = 0; i < count; i++) {
        if (numbers[i] == TD_NONE)
            continue;
        uint32_t own = windows[i].series;
        td_prefetch(words[i] = rows + numbers[i] * width + own + series[own].first_event);
    }
    for (size_t i = 0; i < count; i++) {
        if (numbers[i] == TD_NONE)
            continue;
        words[i][0]++;
        td_add_words(words[i] + 1, windows[i].counts, series[windows[i].series].n_events);
    }
}

TdAddresses *td_address_sums_choose(const TdAddressSums *sums, const TdIndex *functions) {
    TdAddresses *chosen = td_addresses_new(sums->profile);
    for (uint32_t number = 0; number < sums->rows->len; number++) {
        TdAddress address = g_array_index(sums->addresses, TdAddress, number);
        if (!functions || td_index_get(functions, address.function) != TD_NONE)
            memcpy(td_tally_open_cell(chosen->tally, td_addresses_add(chosen, address), 0),
                   row_at(sums, number), width_of(sums) * sizeof(uint64_t));
    }
    return chosen;
}

static bool has_samples(const TdAddressSums *sums, uint32_t number) {
    uint64_t any = 0;
    for (size_t word = 0; word < width_of(sums); word++)
        any |= row_at(sums, number)[word];
    return any;
}

void td_address_sums_add_locations(const TdAddressSums *sums, TdProfile *profile) {
    TdTally *locations = td_profile_open_tally(profile, TD_LOCATIONS_SHAPE);
    TdTally *builds = td_profile_open_tally(profile, TD_BUILDS_SHAPE);
    TdIndex known = {0};
    for (uint32_t number = 0; number < sums->rows->len; number++) {
        if (!has_samples(sums, number))
            continue;
        TdAddress address = g_array_index(sums->addresses, TdAddress, number);
        TdBinary *binary = address.location.binary;
        TdLabel label = {.dso = td_labels_get(profile->labels, address.function)->dso};
        if (binary && td_binary_is_file(binary)) {
            label.build_id = td_binary_build_id(binary);
            label.offset = address.location.offset;
        }
        if (label.offset && td_index_get(&known, (uintptr_t)binary) == TD_NONE) {
            td_index_set(&known, (uintptr_t)binary, 0);
            TdLabel build = {.dso = label.dso, .file = label.dso, .build_id = label.build_id};
            td_tally_key(builds, TD_TALLY_ROOT, td_labels_intern(profile->labels, &build));
        }
        uint32_t key =
            td_tally_key(locations, td_tally_key(locations, TD_TALLY_ROOT, address.function),
                         td_labels_intern(profile->labels, &label));
        uint64_t *cell = td_tally_open_cell(locations, key, 0);
        for (size_t word = 0; word < width_of(sums); word++)
            cell[word] += row_at(sums, number)[word];
    }
    td_index_clear(&known);
}
