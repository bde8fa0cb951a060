/* A group in perf's event syntax. Encodings are raw, so that an old perf can record a new CPU. */
#pragma once

#include "record/plan.h"

typedef struct {
    bool leader;            /* :S */
    bool inherit;           /* said for each member, since perf before 6.13 turns it off for :S */
    bool close_at_switches; /* a member that ends the window when the task leaves the CPU */
    bool user_only;
    bool precise; /* where the model allows; perf steps down to what the kernel accepts */
    uint64_t leading_period; /* the same as the next, for the events of level 1 */
    uint64_t period;         /* of cycles; other events get periods to match their rates */
    unsigned n_periods;      /* given out so far; starts at 0 */
} TdGroupStyle;

/* The caller frees it. */
char *td_spell_group(const TdCorePlan *core, const GPtrArray *group, TdGroupStyle *style);
