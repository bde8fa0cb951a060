/* A compilation unit's line table. */
#pragma once

#include "symbols/elf/cursor.h"
#include "symbols/evidence/source.h"

#include <elfutils/libdw.h>

typedef struct {
    Dwarf_Lines *rows; /* in the order of their addresses */
    size_t n_rows;
    Dwarf_Files *files;
    uint64_t offset; /* in .debug_line */
} TdLineTable;

/* Without rows or files if the unit has none. libdw owns them. */
TdLineTable td_line_table_of(Dwarf_Die *unit);

/* The number of the row that holds `address`. False if there is none. */
bool td_line_table_find(const TdLineTable *table, uint64_t address, size_t *row);

/* The same for a function's first instruction, which may have a row for the function's opening and
 * more for its first statements. This gives the opening. */
bool td_line_table_find_entry(const TdLineTable *table, uint64_t address, size_t *row);

/* Fills in the positions of the row `number`, and of those around it in the same file. */
void td_line_table_positions(const TdLineTable *table, size_t number, TdSourceEvidence *evidence);

/* The checksum that a table of DWARF 5 may give for `file`, which is one of libdw's strings; or
 * NULL. libdw skips these. `section` is .debug_line. */
const uint8_t *td_line_table_md5(const TdLineTable *table, TdElfCursor section, const char *file);
