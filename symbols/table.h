/* Symbols or scopes in address order. Entries refer to them by number, so that building a table
 * touches no strings. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t start;
    uint32_t size; /* 0 if unknown */
    uint32_t id;
} TdAddressEntry;

/* Starts zeroed. */
typedef struct {
    TdAddressEntry *entries;
    size_t count, capacity;
    uint32_t *outer; /* for each entry, the rank of the last before it that holds its start */
    /* The rank before each stretch of 2^shift addresses, counted from the first entry's start. It
     * spares a large table most of a search's waits for memory. */
    uint32_t *directory;
    uint32_t shift;
} TdAddressTable;

void td_address_table_clear(TdAddressTable *table);
void td_address_table_reserve(TdAddressTable *table, size_t more);

static inline void td_address_table_add(TdAddressTable *table, TdAddressEntry entry) {
    if (table->count == table->capacity)
        td_address_table_reserve(table, table->count + 1);
    table->entries[table->count++] = entry;
}

/* Entries with one start keep their order. */
void td_address_table_sort(TdAddressTable *table);

/* How many entries of a sorted table start at or before `address`. */
size_t td_address_table_rank(const TdAddressTable *table, uint64_t address);

/* Sorts a finished table, and prepares it for td_address_table_holder. */
void td_address_table_nest(TdAddressTable *table);

/* The last of the entries that hold `address`, or NULL. */
const TdAddressEntry *td_address_table_holder(const TdAddressTable *table, uint64_t address);
/* Its rank, or 0, given that of `address`. */
size_t td_address_table_holder_rank(const TdAddressTable *table, size_t rank, uint64_t address);
