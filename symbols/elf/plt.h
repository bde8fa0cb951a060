/* The stubs through which a binary calls other binaries, on x86-64 and arm64. */
#pragma once

#include "symbols/elf/file.h"

typedef struct TdPlt TdPlt;

/* `file` must outlive the result. */
TdPlt *td_plt_new(const TdElfFile *file);
void td_plt_free(TdPlt *plt);

typedef struct {
    const char *symbol; /* what the stub calls; NULL if it is not known by name */
    uint64_t resolver;  /* the address of the indirect function that picks the callee, or 0 */
} TdPltTarget;

/* False if `address` is outside the sections of stubs. */
bool td_plt_find(TdPlt *plt, uint64_t address, TdPltTarget *target);
