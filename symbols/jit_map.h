/* The files in which JIT compilers name their code: /tmp/perf-PID.map, and perf's jitdump format.
 */
#pragma once

#include "symbols/resolver.h"

/* `dump_path` may be NULL. The resolver is asked about addresses. */
TdResolver *td_jit_map_open(const TdSymbolOptions *options, const char *map_path,
                            const char *dump_path);
