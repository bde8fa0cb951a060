/* The /tmp/perf-PID.map files in which JIT compilers name their code. */
#pragma once

#include "symbols/source.h"

/* The source is asked about addresses. */
TdSource *td_jit_map_open(const TdSymbolOptions *options, const char *path);
