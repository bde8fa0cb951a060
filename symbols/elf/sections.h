/* The plain contents of sections, and files made of them. libdw reads nothing but ELF files, and
 * before elfutils 0.189 no section that is compressed with zstd. */
#pragma once

#include "symbols/elf/cursor.h"
#include "symbols/elf/file.h"

/* Decompressed from zlib or zstd, and valid as long as `file`. Empty if the section is NULL or
 * damaged. */
TdElfCursor td_elf_contents(const TdElfFile *file, Elf_Scn *section);

/* The same for a section such as ".debug_line", also under its old compressed name. */
TdElfCursor td_elf_contents_named(const TdElfFile *file, const char *name);

/* The bytes from `address` to the end of its segment. Failed if the file holds none. */
TdElfCursor td_elf_bytes_at(const TdElfFile *file, uint64_t address);

typedef struct {
    const char *name;
    TdElfCursor contents;
    uint64_t address;
} TdElfSection;

/* A 64-bit file with copies of `sections`, for the machine and in the byte order of `like`. */
TdElfFile *td_elf_file_of_sections(const GElf_Ehdr *like, const TdElfSection *sections,
                                   size_t n_sections);

/* A file with writable, plain copies of the sections that lines, inlined calls and unwinding need.
 */
TdElfFile *td_elf_copy_dwarf(const TdElfFile *file);

bool td_elf_has_zstd_sections(const TdElfFile *file);
