/* One symbol table section, read in place. */
#pragma once

#include "symbols/elf/file.h"

typedef struct {
    Elf_Data *symbols;
    Elf_Data *long_indexes; /* for files with more than 65,279 sections */
    const char *names;
    size_t names_size;
    uint32_t count;
    bool is_64_bit;
} TdSymtab;

/* `type` is SHT_SYMTAB or SHT_DYNSYM. The count is 0 if `file` is NULL or has no such table. */
TdSymtab td_symtab_open(const TdElfFile *file, uint32_t type);

/* Gives the index of the symbol's section, or SHN_UNDEF if it is in none. */
uint32_t td_symtab_get(const TdSymtab *symtab, uint32_t index, GElf_Sym *symbol);

static inline const char *td_symtab_name(const TdSymtab *symtab, const GElf_Sym *symbol) {
    return symbol->st_name < symtab->names_size ? symtab->names + symbol->st_name : "";
}

bool td_symtab_value_of(const TdSymtab *symtab, const char *name, uint64_t *value);
