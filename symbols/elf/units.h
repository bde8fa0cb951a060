/* Tells apart the functions of one symbol table that have the same name, by the source files that
 * the table lists before their local symbols. */
#pragma once

#include "symbols/elf/symtab.h"

typedef struct TdUnits TdUnits;

/* The file that was compiled to the function at `address`, with the folders that tell it from
 * others of its name; or NULL. It is asked only where the table cannot tell. */
typedef const char *TdUnitNamer(void *data, uint64_t address);

/* `symtab` must outlive the result. */
TdUnits *td_units_new(const TdSymtab *symtab, TdUnitNamer *namer, void *data);
void td_units_free(TdUnits *units);

/* Whether the table has the function of which `name` looks like a part. */
bool td_units_have_original(TdUnits *units, const char *name);

/* The unit of a symbol and of its clones, such as "util.c". Files of one name are "net/util.c" and
 * "disk/util.c", or without the namer's help "util.c" and "util.c#2". NULL for an external
 * function, and for one whose name no other has. */
const char *td_units_of_symbol(TdUnits *units, uint32_t index);

/* The same for a static function that was inlined, given the file that was compiled, as the namer
 * has it, and the one that declares it. Unless it has a copy in the table, that is the latter. */
const char *td_units_of_inlined(TdUnits *units, const char *symbol, const char *compiled,
                                const char *declared);
