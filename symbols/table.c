#include "symbols/table.h"

#include "base/prefetch.h"

#include <glib.h>
#include <stdbool.h>

enum {
    DIGIT_BITS = 9,
    DIGITS = 1 << DIGIT_BITS,
    ENTRIES_PER_STRETCH = 4,
    FEWEST_FOR_DIRECTORY = 256,
};

void td_address_table_clear(TdAddressTable *table) {
    g_free(table->entries);
    g_free(table->outer);
    g_free(table->directory);
    *table = (TdAddressTable){0};
}

void td_address_table_reserve(TdAddressTable *table, size_t more) {
    if (table->count + more <= table->capacity)
        return;
    table->capacity = table->count + more;
    table->entries = g_renew(TdAddressEntry, table->entries, table->capacity);
}

static void sort_by_digit(const TdAddressEntry *from, TdAddressEntry *to, size_t count, int shift) {
    size_t places[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        places[(from[i].start >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        places[digit] += places[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[places[(from[i].start >> shift) % DIGITS]++] = from[i];
}

/* A radix sort over the bits that vary: comparison sorts cost most of a short report's time. */
void td_address_table_sort(TdAddressTable *table) {
    uint64_t varying = 0;
    bool sorted = true;
    for (size_t i = 1; i < table->count; i++) {
        varying |= table->entries[i].start ^ table->entries[0].start;
        sorted &= table->entries[i - 1].start <= table->entries[i].start;
    }
    if (sorted)
        return;
    TdAddressEntry *spare = g_new(TdAddressEntry, table->count);
    for (int shift = 0; shift < 64; shift += DIGIT_BITS) {
        if ((varying >> shift) % DIGITS == 0)
            continue;
        TdAddressEntry *from = table->entries;
        sort_by_digit(from, spare, table->count, shift);
        table->entries = spare;
        spare = from;
    }
    table->capacity = table->count;
    g_free(spare);
}

static size_t stretch_of(const TdAddressTable *table, uint64_t address) {
    return (address - table->entries->start) >> table->shift;
}

static void make_directory(TdAddressTable *table) {
    uint64_t last = table->entries[table->count - 1].start;
    while (stretch_of(table, last) > table->count / ENTRIES_PER_STRETCH)
        table->shift++;
    size_t n_stretches = stretch_of(table, last) + 1;
    table->directory = g_new0(uint32_t, n_stretches + 1);
    for (size_t i = 0; i < table->count; i++)
        table->directory[stretch_of(table, table->entries[i].start) + 1]++;
    for (size_t i = 1; i <= n_stretches; i++)
        table->directory[i] += table->directory[i - 1];
}

/* Without a branch to mispredict, and with both of the next step's entries on their way. */
size_t td_address_table_rank(const TdAddressTable *table, uint64_t address) {
    size_t low = 0, count = table->count;
    if (table->directory && address >= table->entries->start &&
        address <= table->entries[count - 1].start) {
        const uint32_t *ranks = table->directory + stretch_of(table, address);
        low = ranks[0];
        count = ranks[1] - low;
    }
    for (; count > 0; count /= 2) {
        const TdAddressEntry *entries = &table->entries[low];
        td_prefetch(&entries[count / 4]);
        td_prefetch(&entries[count - count / 4 - 1]);
        low += (entries[count / 2].start <= address) * (count - count / 2);
    }
    return low;
}

size_t td_address_table_holder_rank(const TdAddressTable *table, size_t rank, uint64_t address) {
    while (rank > 0 && address - table->entries[rank - 1].start >= table->entries[rank - 1].size)
        rank = table->outer[rank - 1];
    return rank;
}

void td_address_table_nest(TdAddressTable *table) {
    td_address_table_sort(table);
    table->outer = g_new(uint32_t, table->count);
    for (size_t i = 0; i < table->count; i++)
        table->outer[i] = (uint32_t)td_address_table_holder_rank(table, i, table->entries[i].start);
    if (table->count >= FEWEST_FOR_DIRECTORY)
        make_directory(table);
}

const TdAddressEntry *td_address_table_holder(const TdAddressTable *table, uint64_t address) {
    size_t rank =
        td_address_table_holder_rank(table, td_address_table_rank(table, address), address);
    return rank ? &table->entries[rank - 1] : NULL;
}
