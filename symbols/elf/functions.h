/* The functions that one ELF symbol table names, by address. */
#pragma once

#include "symbols/elf/symtab.h"

typedef struct TdFunctions TdFunctions;

typedef struct {
    uint64_t start;
    uint32_t index; /* in the table */
    uint32_t size;  /* 0 if unknown */
} TdFunction;

/* NULL if `file` has no table of that type. The file must outlive the result. In a
 * kernel module, addresses count from the start of its loaded text. */
TdFunctions *td_functions_new(const TdElfFile *file, uint32_t table_type);
void td_functions_free(TdFunctions *functions);

const TdSymtab *td_functions_symtab(const TdFunctions *functions);

bool td_functions_find(TdFunctions *functions, uint64_t address, TdFunction *function);
/* The index of one of the symbols that begin at `start`, counted from 0; TD_NONE past the last. */
uint32_t td_functions_alias(const TdFunctions *functions, uint64_t start, size_t number);
/* How far a function without a size reaches; 0 where the table cannot tell. */
uint64_t td_functions_reach(const TdFunctions *functions, const TdFunction *function);
const char *td_functions_name(const TdFunctions *functions, const TdFunction *function);
