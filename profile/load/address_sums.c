#include "profile/load/address_sums.h"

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
    for (size_t i = 0; i < count; i++) {
        if (numbers[i] == TD_NONE)
            continue;
        if (numbers[i] >= sums->rows->len)
            g_array_set_size(sums->rows, numbers[i] + 1);
        __builtin_prefetch(row_at(sums, numbers[i]));
    }
    for (size_t i = 0; i < count; i++) {
        if (numbers[i] == TD_NONE)
            continue;
        const TdSeries *series = &sums->profile->series[windows[i].series];
        uint64_t *words = row_at(sums, numbers[i]) + windows[i].series + series->first_event;
        words[0]++;
        for (uint32_t event = 0; event < series->n_events; event++)
            words[1 + event] += windows[i].counts[event];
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
