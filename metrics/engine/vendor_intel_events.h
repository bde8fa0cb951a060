/* The event file that goes with one of Intel's metrics files. */
#pragma once

#include "metrics/engine/vendor_json.h"

typedef struct TdIntelEvents TdIntelEvents;

/* Finds the events of the metrics file `path`: in `root` itself, or in a file of Intel's layout
 * from `folder`. Gives `model` its counters, and codes for the events that it names without any. */
TdIntelEvents *td_intel_events_new(TdModel *model, const char *path, const json_t *root,
                                   const char *folder, GError **error);
void td_intel_events_free(TdIntelEvents *events);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdIntelEvents, td_intel_events_free)

/* Defines what a metric calls `name`, such as UOPS_RETIRED.MS:c1:e1, and gives our formulas' name
 * for it. What a core's counters cannot give is a term that never has a value. */
const char *td_intel_event(TdIntelEvents *events, const char *name, TdSourcePosition place,
                           GError **error);
