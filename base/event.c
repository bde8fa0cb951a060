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
