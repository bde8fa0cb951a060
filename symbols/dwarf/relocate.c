#include "symbols/dwarf/relocate.h"

#include "symbols/elf/layout.h"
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

static void relocate(const Module *module, Elf_Data *relocations, Elf_Scn *target) {
    GElf_Shdr header;
    if (!gelf_getshdr(target, &header) || header.sh_type != SHT_PROGBITS ||
        !g_str_has_prefix(td_elf_section_name(module->file, &header), ".debug_") ||
        ((header.sh_flags & SHF_COMPRESSED) && elf_compress(target, 0, 0) < 0))
        return;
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
    size_t size = 0;
    const char *bytes = elf_rawfile(module->elf, &size);
    bool known = module->header.e_ident[EI_DATA] == ELFDATA2LSB &&
                 (module->header.e_machine == EM_X86_64 || module->header.e_machine == EM_AARCH64);
    TdElfFile *copy = bytes && known ? td_elf_file_from_memory(bytes, size) : NULL;
    if (!copy)
        return NULL;
    /* Symbols are read from the original, which no relocation can damage. */
    Module parts = {.file = copy, .symtab = td_symtab_open(module, SHT_SYMTAB)};
    parts.sections = td_elf_code_sections(module, &parts.n_sections);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(module->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA)
            relocate(&parts, td_elf_section_data(section), elf_getscn(copy->elf, header.sh_info));
    g_free(parts.sections);
    return copy;
}
