/* An ELF file of any class and byte order. It holds no descriptor, and belongs to one thread at a
 * time. */
#pragma once

#include "base/build_id.h"

#include <gelf.h>
#include <glib.h>
#include <stdbool.h>

typedef struct {
    Elf *elf;
    GElf_Ehdr header;
    TdBuildId id;
    GArray *segments; /* GElf_Phdr: the loadable ones */
    char *path;       /* NULL if it came from memory */
    int64_t modified; /* in nanoseconds since 1970; 0 if it came from memory */
    void *memory;
    GHashTable *decompressed; /* a section, to the contents that sections.h made of it */
} TdElfFile;

/* These give NULL for what is not ELF, compressed (xz, zstd, gzip) or plain. */
TdElfFile *td_elf_file_open(const char *path);
TdElfFile *td_elf_file_from_memory(const void *bytes, size_t size);
/* Takes `memory`, which is plain. */
TdElfFile *td_elf_file_take_memory(void *memory, size_t size);
void td_elf_file_free(TdElfFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdElfFile, td_elf_file_free)

/* The first such section that has contents, or NULL. */
Elf_Scn *td_elf_section_named(const TdElfFile *file, const char *name);
Elf_Scn *td_elf_section_of_type(const TdElfFile *file, uint32_t type);

/* Never NULL. */
const char *td_elf_section_name(const TdElfFile *file, const GElf_Shdr *header);

/* NULL if the section is NULL, damaged or without contents. */
Elf_Data *td_elf_section_data(Elf_Scn *section);

/* The file's own address for a byte of it. False if no segment loads that byte. */
bool td_elf_address_of(const TdElfFile *file, uint64_t offset, uint64_t *address);

/* The segment that holds an address's byte in the file, or NULL. */
const GElf_Phdr *td_elf_segment_at(const TdElfFile *file, uint64_t address);

bool td_elf_has_dwarf(const TdElfFile *file);

/* Sizes are not compared, because an old perf pads ids. */
bool td_build_id_equal(const TdBuildId *a, const TdBuildId *b);
TdBuildId td_build_id_from(const void *bytes, size_t size);
/* Its first `size` bytes in hexadecimal, for the caller to free. */
char *td_build_id_text(const TdBuildId *id, size_t size);
