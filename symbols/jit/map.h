/* The text in which a JIT names its code: /tmp/perf-PID.map. */
#pragma once

#include "symbols/resolver.h"

/* The resolver is asked about addresses. */
TdResolver *td_jit_map_open(const char *path);
