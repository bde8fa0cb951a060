/* Whether a file can be the one that was recorded, where no build-id settles it. */
#pragma once

#include "symbols/elf/file.h"

/* The ELF machine for an architecture as uname prints it, or EM_NONE. `arch` may be NULL. */
int td_elf_machine_of(const char *arch);

/* True too if the architecture is unknown. */
bool td_elf_runs_on(const TdElfFile *file, const char *arch);

/* Whether a loader's executable mappings of this file could span just these offsets. */
bool td_elf_fits(const TdElfFile *file, uint64_t from, uint64_t to);

/* Splitting off a debug file loses its segments' offsets. This restores that of the code from the
 * offsets that were mapped, or gives false if they leave a doubt. */
bool td_elf_restore_offsets(TdElfFile *debug, uint64_t from, uint64_t to);
