/* From a recording's metadata to the reader's account of its machine, command and events. */
#pragma once

#include "reader/metadata/tracing.h"
#include "reader/reader.h"

/* Fills those parts of `info`. Fails where the events cannot be compared with each other. */
bool td_describe(TdMetadata *metadata, const TdTracepoint *tracepoints, TdRecordingInfo *info,
                 GError **error);
