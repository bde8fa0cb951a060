#include "symbols/elf/layout.h"

/* The kernel lays a module's code sections end to end, without those that it frees after
 * loading. */
TdCodeSection *td_elf_code_sections(const TdElfFile *file, size_t *count) {
    *count = 0;
    elf_getshdrnum(file->elf, count);
    TdCodeSection *sections = g_new0(TdCodeSection, *count);
    uint64_t module_size = 0;
    for (size_t i = 1; i < *count; i++) {
        GElf_Shdr header;
        if (!gelf_getshdr(elf_getscn(file->elf, i), &header) || !(header.sh_flags & SHF_ALLOC) ||
            !(header.sh_flags & SHF_EXECINSTR))
            continue;
        if (file->header.e_type != ET_REL) {
            sections[i].end = header.sh_addr + header.sh_size;
        } else if (!g_str_has_prefix(td_elf_section_name(file, &header), ".init")) {
            uint64_t alignment = MAX(header.sh_addralign, 1);
            uint64_t base = (module_size + alignment - 1) / alignment * alignment;
            module_size = base + header.sh_size;
            sections[i] = (TdCodeSection){base, module_size};
        }
    }
    return sections;
}
