/* Divides a recording's events among its core PMUs. */
#pragma once

#include "metrics/engine/binding.h"

#include <glib.h>

/* The names of the core PMUs that counted something, and at least one. `owners` gets an index into
 * them for each event. Software and uncore events go with their group, else to the first. */
GPtrArray *td_core_pmus(const TdEvent *events, const TdEventState *states, size_t n_events,
                        uint32_t *owners);
