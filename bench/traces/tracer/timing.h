/* A small in-order timing model: caches, branch predictors and six slots in a cycle. Each thread
 * has a core of its own, and they share the last cache. */
#pragma once

#include "pub_tool_basics.h"

/* The instructions since the site before, up to a memory access or a branch. */
typedef struct {
    Addr address;
    UInt function;
    UInt instructions;
    UInt latency;           /* in slots */
    Addr last_line, stride; /* of its accesses, for the prefetcher */
    UInt caller, context;   /* when it last ran */
} Site;

/* Runs a site. Each kind says what `operand` is. */
typedef void SiteHook(Site *site, UWord operand);

SiteHook run_plain, run_jump; /* nothing */
SiteHook run_load, run_store; /* the address */
SiteHook run_branch;          /* 1 if taken */
SiteHook run_indirect;        /* the target */

/* These follow the site that ends in the call or return. */
void enter_call(Site *site, UWord stack_pointer);
void leave_call(Site *site, UWord stack_pointer);

void timing_switch_thread(ThreadId thread);
void timing_finish(void);
