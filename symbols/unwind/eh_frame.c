#include "symbols/unwind/eh_frame.h"

#include "symbols/elf/file.h"

#include <string.h>

#define SECTION_NAMES "\0.eh_frame\0.shstrtab"

/* libdw reads rules only from an ELF file. This is the least that it takes. */
typedef struct {
    Elf64_Ehdr header;
    Elf64_Shdr sections[3];
    char names[sizeof SECTION_NAMES];
} Wrapper;

static Wrapper wrapper_for(const TdEhFrame *rules) {
    return (Wrapper){
        .header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
                               G_BYTE_ORDER == G_BIG_ENDIAN ? ELFDATA2MSB : ELFDATA2LSB,
                               EV_CURRENT},
                   .e_type = ET_DYN,
                   .e_machine = rules->machine,
                   .e_version = EV_CURRENT,
                   .e_shoff = offsetof(Wrapper, sections),
                   .e_ehsize = sizeof(Elf64_Ehdr),
                   .e_shentsize = sizeof(Elf64_Shdr),
                   .e_shnum = 3,
                   .e_shstrndx = 2},
        .sections[1] = {.sh_name = 1,
                        .sh_type = SHT_PROGBITS,
                        .sh_flags = SHF_ALLOC,
                        .sh_addr = rules->address,
                        .sh_offset = sizeof(Wrapper),
                        .sh_size = rules->size},
        .sections[2] = {.sh_name = sizeof "\0.eh_frame",
                        .sh_type = SHT_STRTAB,
                        .sh_offset = offsetof(Wrapper, names),
                        .sh_size = sizeof SECTION_NAMES},
        .names = SECTION_NAMES,
    };
}

TdFrameRule *td_eh_frame_rule_at(const TdEhFrame *rules, uint64_t address, bool *damaged) {
    size_t size = sizeof(Wrapper) + rules->size;
    g_autofree Wrapper *image = g_malloc(size);
    *image = wrapper_for(rules);
    memcpy(image + 1, rules->bytes, rules->size);
    g_autoptr(TdElfFile) file = td_elf_file_from_memory(image, size);
    Dwarf_CFI *cfi = file ? dwarf_getcfi_elf(file->elf) : NULL;
    TdFrameRule *rule = td_frame_rule_at(cfi, address, damaged);
    dwarf_cfi_end(cfi);
    return rule;
}
