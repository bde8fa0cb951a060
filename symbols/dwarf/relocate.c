#include "symbols/dwarf/relocate.h"

#include "symbols/elf/layout.h"
#include "symbols/elf/sections.h"
#include "symbols/elf/symtab.h"

#include <string.h>

typedef struct {
    const TdElfFile *file;
    TdSymtab symtab;
    TdCodeSection *sections;
    size_t n_sections;
} Module;

/* 0 for what does not store a symbol's address or offset. */
static size_t stored_size(int machine, uint64_t type) {
    bool x86 = machine == EM_X86_64;
    if (type == (x86 ? R_X86_64_64 : R_AARCH64_ABS64))
        return sizeof(uint64_t);
    return type == (x86 ? R_X86_64_32 : R_AARCH64_ABS32) ? sizeof(uint32_t) : 0;
}

static uint64_t symbol_value(const Module *module, uint32_t index) {
    GElf_Sym symbol;
    uint32_t section = td_symtab_get(&module->symtab, index, &symbol);
    bool is_code = section < module->n_sections && module->sections[section].end;
    return symbol.st_value + (is_code ? TD_RELOCATED_TEXT + module->sections[section].base : 0);
}

/* The copy has the first section of each name. */
static Elf_Scn *copy_of(const Module *module, const TdElfFile *original, Elf_Scn *section) {
    GElf_Shdr header;
    const char *name = gelf_getshdr(section, &header) ? td_elf_section_name(original, &header) : "";
    return td_elf_section_named(original, name) == section
               ? td_elf_section_named(module->file, name)
               : NULL;
}

static void relocate(const Module *module, Elf_Data *relocations, Elf_Scn *target) {
    Elf_Data *data = td_elf_section_data(target);
    GElf_Rela relocation;
    for (int i = 0; data && gelf_getrela(relocations, i, &relocation); i++) {
        size_t size = stored_size(module->file->header.e_machine, GELF_R_TYPE(relocation.r_info));
        uint64_t value = GUINT64_TO_LE(symbol_value(module, GELF_R_SYM(relocation.r_info)) +
                                       (uint64_t)relocation.r_addend);
        if (size <= data->d_size && relocation.r_offset <= data->d_size - size)
            memcpy((char *)data->d_buf + relocation.r_offset, &value, size);
    }
}

TdElfFile *td_relocate_module(const TdElfFile *module) {
    bool known = module->header.e_ident[EI_DATA] == ELFDATA2LSB &&
                 (module->header.e_machine == EM_X86_64 || module->header.e_machine == EM_AARCH64);
    TdElfFile *copy = known ? td_elf_copy_dwarf(module) : NULL;
    if (!copy)
        return NULL;
    /* Symbols are read from the original, which no relocation can damage. */
    Module parts = {.file = copy, .symtab = td_symtab_open(module, SHT_SYMTAB)};
    parts.sections = td_elf_code_sections(module, &parts.n_sections);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(module->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA)
            relocate(&parts, td_elf_section_data(section),
                     copy_of(&parts, module, elf_getscn(module->elf, header.sh_info)));
    g_free(parts.sections);
    return copy;
}
