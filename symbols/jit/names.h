/* JITs name functions with the paths of their sources, which would put directories and user names
 * into every output. */
#pragma once

#include "symbols/symbols.h"

typedef struct TdJitNames TdJitNames;

TdJitNames *td_jit_names_new(void);
void td_jit_names_free(TdJitNames *names);

/* Makes a name known, so that others that differ only in their directory are told from it. It is
 * not copied. */
void td_jit_names_add(TdJitNames *names, const char *name);

/* Sets the frame's symbol to `name` without its directory, and its unit to a digest of that. */
void td_jit_names_fill(TdJitNames *names, const char *name, TdSourceFrame *frame);
