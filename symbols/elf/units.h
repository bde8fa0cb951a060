/* Tells apart the functions of one symbol table that have the same name, by the source files that
 * the table lists before their local symbols. */
#pragma once

#include "symbols/elf/symtab.h"

typedef struct TdUnits TdUnits;

/* Reads no names until they are needed. `symtab` must outlive the result. */
TdUnits *td_units_new(const TdSymtab *symtab);
void td_units_free(TdUnits *units);

/* The unit of a symbol and of its clones, such as "util.c", or "util.c#2" for the second file of
 * that name. NULL for an external function, and for one whose name no other has. */
const char *td_units_of_symbol(TdUnits *units, uint32_t index);

/* The same for a static function that was inlined, given the base names of the file that was
 * compiled and of the one that declares it. Unless it has a copy in the table, that is the latter.
 */
const char *td_units_of_inlined(TdUnits *units, const char *symbol, const char *compiled,
                                const char *declared);
