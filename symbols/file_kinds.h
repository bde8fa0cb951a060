/* What a recorded path says of its file. */
#pragma once

#include <stdbool.h>

/* "libm.so.6" and "libc-2.31.so", but not "heat.solver". */
bool td_is_library_path(const char *path);

/* Every machine has its own files in these places. */
bool td_is_system_path(const char *path);

/* Whether `perf inject --jit` made the file, after the recording, for one function. */
bool td_is_injected_path(const char *path);

/* Whether it begins with one of `prefixes`, which end with NULL. */
bool td_path_has_prefix(const char *path, const char *const *prefixes);
