/* Finds the code that uses a function, on x86-64 and arm64. */
#pragma once

#include "symbols/elf/file.h"

/* The address of an instruction that calls `function` or takes its address: the nearest before it,
 * or else after it. Only its neighbourhood is searched, so this suits static functions. */
bool td_elf_find_reference(const TdElfFile *file, uint64_t function, uint64_t *instruction);
