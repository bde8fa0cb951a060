/* perf's jitdump format: the functions that a JIT loaded, with their times and unwinding rules. */
#pragma once

#include "symbols/ranges.h"
#include "symbols/resolver.h"

typedef struct {
    uint64_t time;
    /* Without a value. Its offsets are what the resolver is asked about, and are its own even if
     * another function had the address. */
    TdRange range;
    const char *name;
} TdJitLoad;

typedef struct {
    GArray *loads;        /* of TdJitLoad, in time order */
    bool counts_cycles;   /* its times are a CPU's counter, and not CLOCK_MONOTONIC */
    uint64_t created;     /* about when its process mapped it; 0 if it does not say */
    TdResolver *resolver; /* owns the names */
} TdJitDump;

/* False if there is no such dump. Otherwise the caller frees `loads` and `resolver`. A dump that is
 * cut short or damaged gives the functions before that place. `machine` is the recording's, or
 * EM_NONE: Python 3.13.0 leaves it out of its dumps. */
bool td_jit_dump_read(const char *path, int machine, TdJitDump *dump);
