#include "base/event.h"

#include <glib.h>

TdEvent td_event_copy(const TdEvent *event) {
    TdEvent copy = *event;
    copy.name = g_strdup(event->name);
    copy.pmu = g_strdup(event->pmu);
    return copy;
}

void td_event_clear(TdEvent *event) {
    g_clear_pointer(&event->name, g_free);
    g_clear_pointer(&event->pmu, g_free);
}

bool td_is_core_type(const char *pmu) {
    return pmu && (g_str_has_prefix(pmu, "cpu_") || g_str_has_prefix(pmu, "armv") ||
                   g_str_has_prefix(pmu, "apple_"));
}
