/* Finds counts that others already include. */
#pragma once

#include "base/event.h"

#include <glib.h>

typedef struct {
    uint64_t time;
    uint64_t value;
    double coverage;
    uint64_t running;
    const char *cgroup; /* without its first slash; NULL if there is none */
    uint32_t event;
    int32_t cpu;
} TdStatCount;

/* A cgroup's counts include those of the cgroups inside it. Looks at the counts from `first` on. */
void td_drop_inner_cgroups(GArray *counts, unsigned first);

/* Whether the counts from `sums` on are the totals of those from `parts` to there, whose events'
 * numbers are less by `shift`. It goes by the first event that counted and was never scaled. */
bool td_stat_counts_sum_up(const GArray *counts, unsigned parts, unsigned sums, uint32_t shift,
                           const TdEvent *events);
