/* The compression of kernel modules and MiniDebugInfo. libdw's own has no zstd and no limit. */
#pragma once

#include <stddef.h>

/* The contents of xz, zstd or gzip data, which the caller frees. NULL for anything else, for
 * damaged data, and past a limit of 1 GiB. */
void *td_decompress(const void *bytes, size_t size, size_t *full_size);
