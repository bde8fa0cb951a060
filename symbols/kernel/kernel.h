/* Names for the recorded kernel and its modules, which share one symbol table. */
#pragma once

#include "symbols/resolver.h"

typedef struct TdKernel TdKernel;

/* `options` must outlive the kernel, and the kernel its resolvers. */
TdKernel *td_kernel_new(const TdSymbolOptions *options);
void td_kernel_free(TdKernel *kernel);

/* What the recording says. It counts if it comes before the first resolver is made. */
void td_kernel_expect_build_id(TdKernel *kernel, const char *path, const TdBuildId *id);
/* `anchor` is a symbol that was at `address`, by which relocation is undone. */
void td_kernel_expect_layout(TdKernel *kernel, const char *anchor, uint64_t address, uint64_t end);

/* Is asked about recorded addresses. */
TdResolver *td_kernel_resolver(TdKernel *kernel);
/* Is asked about offsets from `start`. `name` has no brackets. */
TdResolver *td_kernel_module_resolver(TdKernel *kernel, const TdWanted *wanted, const char *name,
                                      uint64_t start);
