/* What events are called. */
#pragma once

#include "base/event.h"
#include "reader/metadata/tracing.h"

/* Gives the attrs the names that the header or the tracepoints' formats have for them. */
bool td_read_event_names(TdMetadata *metadata, const TdTracepoint *tracepoints, GError **error);

/* What perf would call an event that the file does not name. The caller frees it. */
char *td_name_from_encoding(const TdEvent *event, const TdAttr *attr);
