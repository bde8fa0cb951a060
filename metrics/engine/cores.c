#include "metrics/engine/cores.h"

#include "base/index.h"
#include "metrics/engine/encoding.h"

#include <string.h>

#define PLAIN_PMU "cpu"

/* NULL if the event does not tell. Files without PMU mappings still have it in the name. */
static char *core_pmu(const TdEvent *event) {
    if (event->kind == TD_EVENT_SOFTWARE || event->kind == TD_EVENT_TRACEPOINT ||
        event->kind == TD_EVENT_OTHER_PMU)
        return NULL;
    if (td_is_core_type(event->pmu))
        return g_strdup(event->pmu);
    g_autofree char *named = td_event_name_pmu(event->name);
    return td_is_core_type(named) ? g_steal_pointer(&named) : NULL;
}

/* Big cores first, and otherwise by name, so that the order does not depend on the recording. */
static int compare_pmus(const void *first, const void *second) {
    const char *a = *(const char *const *)first;
    const char *b = *(const char *const *)second;
    int by_size = (strcmp(b, "cpu_core") == 0) - (strcmp(a, "cpu_core") == 0);
    return by_size ? by_size : strcmp(a, b);
}

static uint32_t find_pmu(GPtrArray *pmus, const char *pmu) {
    guint index = 0;
    return pmu && g_ptr_array_find_with_equal_func(pmus, pmu, g_str_equal, &index) ? index
                                                                                   : TD_NONE;
}

GPtrArray *td_core_pmus(const TdEvent *events, const TdEventState *states, size_t n_events,
                        uint32_t *owners) {
    GPtrArray *pmus = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) own = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < n_events; i++) {
        char *pmu = core_pmu(&events[i]);
        g_ptr_array_add(own, pmu);
        if (pmu && states[i] != TD_NEVER_RAN && find_pmu(pmus, pmu) == TD_NONE)
            g_ptr_array_add(pmus, g_strdup(pmu));
    }
    g_ptr_array_sort(pmus, compare_pmus);
    if (pmus->len == 0)
        g_ptr_array_add(pmus, g_strdup(PLAIN_PMU));

    g_autofree uint32_t *of_group = g_new0(uint32_t, n_events);
    for (size_t i = 0; i < n_events; i++) {
        owners[i] = find_pmu(pmus, g_ptr_array_index(own, i));
        if (owners[i] != TD_NONE)
            of_group[events[i].group] = owners[i];
    }
    /* Members that are read together are on one PMU, whatever their names say. */
    for (size_t i = 0; i < n_events; i++)
        if (owners[i] == TD_NONE || events[i].method == TD_METHOD_LEADER)
            owners[i] = of_group[events[i].group];
    return pmus;
}
