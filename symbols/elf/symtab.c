#include "symbols/elf/symtab.h"

#include <string.h>

enum {
    MOST_SYMBOLS = 1 << 28
};

TdSymtab td_symtab_open(const TdElfFile *file, uint32_t type) {
    Elf_Scn *section = file ? td_elf_section_of_type(file, type) : NULL;
    GElf_Shdr header;
    if (!section || !gelf_getshdr(section, &header))
        return (TdSymtab){0};
    Elf_Data *symbols = td_elf_section_data(section);
    Elf_Data *names = td_elf_section_data(elf_getscn(file->elf, header.sh_link));
    const char *last_end = names ? memrchr(names->d_buf, '\0', names->d_size) : NULL;
    if (!symbols || !last_end)
        return (TdSymtab){0};
    size_t count = symbols->d_size / gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT);
    Elf_Scn *long_indexes =
        type == SHT_SYMTAB ? td_elf_section_of_type(file, SHT_SYMTAB_SHNDX) : NULL;
    return (TdSymtab){
        .symbols = symbols,
        .long_indexes = td_elf_section_data(long_indexes),
        .names = names->d_buf,
        .names_size = (size_t)(last_end - (const char *)names->d_buf),
        .count = (uint32_t)MIN(count, MOST_SYMBOLS),
        .is_64_bit = gelf_getclass(file->elf) == ELFCLASS64 && symbols->d_type == ELF_T_SYM,
    };
}

uint32_t td_symtab_get(const TdSymtab *symtab, uint32_t index, GElf_Sym *symbol) {
    Elf32_Word long_index = SHN_UNDEF;
    /* The usual case spares a call to libelf, which takes half the time of a pass over a table. */
    if (index < symtab->count && symtab->is_64_bit && !symtab->long_indexes)
        memcpy(symbol, (const char *)symtab->symbols->d_buf + index * sizeof *symbol,
               sizeof *symbol);
    else if (index >= symtab->count || !gelf_getsymshndx(symtab->symbols, symtab->long_indexes,
                                                         (int)index, symbol, &long_index))
        *symbol = (GElf_Sym){0};
    if (symbol->st_shndx == SHN_XINDEX)
        return long_index;
    return symbol->st_shndx < SHN_LORESERVE ? symbol->st_shndx : SHN_UNDEF;
}

bool td_symtab_value_of(const TdSymtab *symtab, const char *name, uint64_t *value) {
    for (uint32_t i = 0; i < symtab->count; i++) {
        GElf_Sym symbol;
        td_symtab_get(symtab, i, &symbol);
        if (symbol.st_shndx != SHN_UNDEF && g_str_equal(td_symtab_name(symtab, &symbol), name)) {
            *value = symbol.st_value;
            return true;
        }
    }
    return false;
}
