/* From a recording's metadata to the reader's account of its machine, command and events. */
#pragma once

#include "reader/metadata/tracing.h"
#include "reader/reader.h"

/* Fills all of `info` but `kcore_dir` and `truncated`. */
bool td_describe(TdMetadata *metadata, const TdTracepoint *tracepoints, TdRecordingInfo *info,
                 GError **error);
