/* The software events that count nanoseconds of CPU time. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* `event_name` may end in modifiers, as in cpu-clock:u. */
static inline bool td_is_clock(const char *event_name) {
    return g_str_has_prefix(event_name, "cpu-clock") || g_str_has_prefix(event_name, "task-clock");
}
