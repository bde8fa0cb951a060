/* Finds a process's map and jitdump, in its container too, and refuses other processes'. */
#pragma once

#include "symbols/evidence/process.h"
#include "symbols/search.h"

/* These give a path to free, or NULL. `stale` is set if they refused something. `is_first`
 * says that no other process has run generated code so far. */
char *td_search_jit_map(const TdSymbolOptions *options, const TdProcess *process, const char *path,
                        bool is_first, bool *stale);
char *td_search_jit_dump(const TdSymbolOptions *options, const TdProcess *process,
                         const TdMapping *mapping, bool *stale);
