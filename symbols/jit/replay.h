/* Lays the functions of jitdumps over their processes' anonymous memory as time passes. */
#pragma once

#include "symbols/jit/dump.h"

typedef struct {
    GArray *replays; /* NULL until the first dump */
    uint64_t due;    /* no function is waiting for a time before this */
} TdJitReplays;

void td_jit_replays_clear(TdJitReplays *replays);

/* Takes the dump's loads. `binary` has its resolver. `mapped` is the time of the dump's mapping,
 * or 0 if that came before the recording. */
void td_jit_replays_add(TdJitReplays *replays, TdAddressSpace *space, TdBinary *binary,
                        const TdJitDump *dump, uint64_t mapped);

/* Drops what waits for a process that has ended or called exec. */
void td_jit_replays_forget(TdJitReplays *replays, const TdAddressSpace *space);

void td_jit_replays_advance(TdJitReplays *replays, const TdProvenance *provenance, uint64_t time);
