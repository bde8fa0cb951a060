/* A kernel's symbol table as text: /proc/kallsyms, a copy of it, or System.map. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct TdKallsyms TdKallsyms;

/* NULL if `path` is not a readable regular file. A table that is `from_kernel`, as it printed it,
 * has the core's text first. The rest, which is slow to come, is read only when a question needs
 * it. */
TdKallsyms *td_kallsyms_open(const char *path, bool from_kernel);
void td_kallsyms_free(TdKallsyms *kallsyms);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdKallsyms, td_kallsyms_free)

bool td_kallsyms_is_empty(const TdKallsyms *kallsyms);
/* Whether it lists symbols, but every address as zero. */
bool td_kallsyms_is_zeroed(const TdKallsyms *kallsyms);

/* The address of a symbol of the core kernel, or 0. */
uint64_t td_kallsyms_address_of(TdKallsyms *kallsyms, const char *name);
/* The lowest address of a module's code, or 0. */
uint64_t td_kallsyms_module_start(TdKallsyms *kallsyms, const char *module);

/* The strings last until the next question. */
typedef struct {
    const char *name;
    const char *module; /* NULL in the core kernel */
    uint32_t ordinal;   /* among its module's functions of this name, less any ".llvm.N"; from 1 */
} TdKernelSymbol;

bool td_kallsyms_find(TdKallsyms *kallsyms, uint64_t address, TdKernelSymbol *symbol);
