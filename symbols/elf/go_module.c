#include "symbols/elf/go_module.h"

#include "symbols/elf/sections.h"

enum {
    HEADER_START_SIZE = 8,
    /* Places in moduledata, counted in pointers. Go 1.20 put two more before `gofunc`. */
    MODULE_NAMES = 1,
    MODULE_TEXT = 22,
    MODULE_FUNCTION_DATA = 38,
};

/* lld leaves 0 where a pointer is relocated, and the value in the relocation alone. */
static void index_relocations(TdGoModule *module) {
    size_t size = module->pointer_size;
    module->relocations = td_elf_contents_named(module->file, ".rela.dyn");
    TdElfCursor rest = module->relocations;
    for (uint32_t number = 0; rest.left >= 3 * size; number++) {
        uint64_t address = td_elf_number(&rest, size);
        td_elf_skip(&rest, 2 * size);
        td_index_set(&module->relocation_numbers, address, number);
    }
}

/* A library's pointers may be relative to one of its symbols. */
static uint64_t symbol_address(const TdGoModule *module, uint64_t info) {
    uint64_t index = module->pointer_size == 8 ? ELF64_R_SYM(info) : ELF32_R_SYM(info);
    GElf_Sym symbol;
    return index && gelf_getsym(
                        td_elf_section_data(td_elf_section_of_type(module->file, SHT_DYNSYM)),
                        (int)index, &symbol)
               ? symbol.st_value
               : 0;
}

/* `bytes` start at `address`. */
static uint64_t pointer_at(const TdGoModule *module, TdElfCursor bytes, uint64_t address,
                           uint64_t offset) {
    size_t size = module->pointer_size;
    uint64_t stored = td_elf_number_at(bytes, offset, size);
    uint32_t number =
        stored ? TD_NONE : td_index_get(&module->relocation_numbers, address + offset);
    if (number == TD_NONE)
        return stored;
    TdElfCursor relocation = td_elf_from(module->relocations, 3 * size * number);
    return symbol_address(module, td_elf_number_at(relocation, size, size)) +
           td_elf_number_at(relocation, 2 * size, size);
}

uint64_t td_go_module_pointer(const TdGoModule *module, TdElfCursor place) {
    return pointer_at(module, module->table, module->address,
                      place.failed ? UINT64_MAX : (uint64_t)(place.at - module->table.at));
}

static bool read_version(TdGoModule *module, TdElfCursor *header) {
    static const uint32_t MAGIC[] = {[TD_GO_1_2] = 0xfffffffb,
                                     [TD_GO_1_16] = 0xfffffffa,
                                     [TD_GO_1_18] = 0xfffffff0,
                                     [TD_GO_1_20] = 0xfffffff1};
    uint64_t magic = td_elf_number(header, 4);
    for (module->version = 0; module->version < G_N_ELEMENTS(MAGIC); module->version++)
        if (magic == MAGIC[module->version])
            return true;
    return false;
}

static bool read_header(TdGoModule *module, TdElfCursor table) {
    TdElfCursor header = table;
    if (!read_version(module, &header) || td_elf_number(&header, 2) != 0)
        return false;
    size_t size = module->pointer_size;
    module->quantum = td_elf_number(&header, 1);
    if (module->quantum == 0 || module->quantum > 4 || td_elf_number(&header, 1) != size)
        return false;
    module->table = table;
    module->n_functions = td_elf_number(&header, size);
    if (module->version == TD_GO_1_2) {
        module->names = module->values = table;
        module->functions = header;
        module->files =
            td_elf_from(table, td_elf_number_at(header, (2 * module->n_functions + 1) * size, 4));
    } else {
        td_elf_skip(&header, module->version >= TD_GO_1_18 ? 2 * size : size);
        TdElfCursor *parts[] = {&module->names, &module->units, &module->files, &module->values,
                                &module->functions};
        for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
            *parts[i] = td_elf_from(table, td_elf_number(&header, size));
    }
    return !header.failed && !module->names.failed && module->n_functions > 0 &&
           module->n_functions < module->functions.left / 8;
}

/* moduledata begins with pointers to the header and to the names. */
static bool find_bases_in(TdGoModule *module, const char *section_name) {
    Elf_Scn *section = td_elf_section_named(module->file, section_name);
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header))
        return false;
    TdElfCursor bytes = td_elf_contents(module->file, section);
    uint64_t names = module->address + (uint64_t)(module->names.at - module->table.at);
    size_t size = module->pointer_size;
    size_t data = MODULE_FUNCTION_DATA + (module->version >= TD_GO_1_20 ? 2 : 0);
    for (size_t at = 0; at + data * size < bytes.left; at += size) {
        if (pointer_at(module, bytes, header.sh_addr, at) != module->address ||
            pointer_at(module, bytes, header.sh_addr, at + MODULE_NAMES * size) != names)
            continue;
        module->text = pointer_at(module, bytes, header.sh_addr, at + MODULE_TEXT * size);
        module->function_data = pointer_at(module, bytes, header.sh_addr, at + data * size);
        return true;
    }
    return false;
}

/* Go's text follows the C code that an external linker puts first, so .text does not tell. The
 * header did until Go 1.26. */
static bool find_bases(TdGoModule *module) {
    if (module->version < TD_GO_1_18)
        return true;
    if (!find_bases_in(module, ".go.module") && !find_bases_in(module, ".noptrdata"))
        module->text = td_go_module_pointer(
            module, td_elf_from(module->table, HEADER_START_SIZE + 2 * module->pointer_size));
    return module->text != 0;
}

/* An external linker merges the table of a position-independent program with other data. */
static bool find_table_in(TdGoModule *module, const char *section_name) {
    Elf_Scn *section = td_elf_section_named(module->file, section_name);
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header))
        return false;
    TdElfCursor bytes = td_elf_contents(module->file, section);
    for (size_t at = 0; at < bytes.left; at += module->pointer_size) {
        module->address = header.sh_addr + at;
        if (read_header(module, td_elf_from(bytes, at)))
            return true;
    }
    return false;
}

bool td_go_module_init(TdGoModule *module, const TdElfFile *file) {
    *module =
        (TdGoModule){.file = file, .pointer_size = gelf_getclass(file->elf) == ELFCLASS64 ? 8 : 4};
    bool found = find_table_in(module, ".gopclntab");
    if (!found && (td_elf_section_named(file, ".go.buildinfo") ||
                   td_elf_section_named(file, ".note.go.buildid")))
        found = find_table_in(module, ".data.rel.ro.gopclntab") ||
                find_table_in(module, ".data.rel.ro");
    if (!found)
        return false;
    index_relocations(module);
    if (find_bases(module))
        return true;
    td_go_module_deinit(module);
    return false;
}

void td_go_module_deinit(TdGoModule *module) {
    td_index_clear(&module->relocation_numbers);
}
