/* Symbols or scopes in address order. Entries refer to them by number, so that building a table
 * touches no strings. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t start;
    uint32_t size; /* 0 if unknown */
    uint32_t id;
} TdTableEntry;

/* Starts zeroed. */
typedef struct {
    TdTableEntry *entries;
    size_t count, capacity;
    uint32_t *outer; /* for each entry, the rank of the last before it that holds its start */
} TdTable;

void td_table_clear(TdTable *table);
void td_table_reserve(TdTable *table, size_t more);

static inline void td_table_add(TdTable *table, TdTableEntry entry) {
    if (table->count == table->capacity)
        td_table_reserve(table, table->count + 1);
    table->entries[table->count++] = entry;
}

/* Entries with one start keep their order. */
void td_table_sort(TdTable *table);

/* How many entries of a sorted table start at or before `address`. */
size_t td_table_rank(const TdTable *table, uint64_t address);

/* Sorts a finished table, and prepares it for td_table_holder. */
void td_table_nest(TdTable *table);

/* The last of the entries that hold `address`, or NULL. */
const TdTableEntry *td_table_holder(const TdTable *table, uint64_t address);
