#include "reader/stat/stat_overlap.h"

#include "base/clock.h"

#include <math.h>
#include <string.h>

/* In nanoseconds: perf gives milliseconds two decimals. */
static const double CLOCK_ROUNDING = 1e4;

static char *cgroup_key(const TdStatCount *count, size_t length) {
    return g_strdup_printf("%u %.*s", count->event, (int)length, count->cgroup);
}

static bool is_inside_another(const TdStatCount *count, GHashTable *counted) {
    for (size_t length = 0; count->cgroup && count->cgroup[length]; length++) {
        if (length && count->cgroup[length] != '/')
            continue;
        g_autofree char *outer = cgroup_key(count, length);
        if (g_hash_table_contains(counted, outer))
            return true;
    }
    return false;
}

void td_drop_inner_cgroups(GArray *counts, unsigned first) {
    g_autoptr(GHashTable) counted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    TdStatCount *all = (TdStatCount *)counts->data;
    for (unsigned i = first; i < counts->len; i++)
        if (all[i].cgroup)
            g_hash_table_add(counted, cgroup_key(&all[i], strlen(all[i].cgroup)));
    unsigned kept = first;
    for (unsigned i = first; i < counts->len; i++)
        if (!is_inside_another(&all[i], counted))
            all[kept++] = all[i];
    g_array_set_size(counts, kept);
}

bool td_stat_counts_sum_up(const GArray *counts, unsigned parts, unsigned sums, uint32_t shift,
                           const TdEvent *events) {
    const TdStatCount *all = (const TdStatCount *)counts->data;
    unsigned first = sums;
    while (first < counts->len && (all[first].coverage < 1 || all[first].value == 0))
        first++;
    if (first == counts->len)
        return true;
    uint32_t event = all[first].event;
    double rounding = td_is_clock(events[event].name) ? CLOCK_ROUNDING : 0.5;
    double difference = 0, tolerance = 0;
    for (unsigned i = parts; i < counts->len; i++) {
        if (all[i].event != (i < sums ? event - shift : event))
            continue;
        difference += i < sums ? -(double)all[i].value : (double)all[i].value;
        tolerance += rounding;
    }
    return fabs(difference) <= tolerance;
}
