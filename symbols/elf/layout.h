/* Where the code sections of an ELF file lie once it is loaded. */
#pragma once

#include "symbols/elf/file.h"

typedef struct {
    uint64_t base; /* added to the values of its symbols */
    uint64_t end;  /* 0 unless it holds code */
} TdCodeSection;

/* One entry for each section, which the caller frees. In a kernel module, addresses count from the
 * start of its text. */
TdCodeSection *td_elf_code_sections(const TdElfFile *file, size_t *count);
