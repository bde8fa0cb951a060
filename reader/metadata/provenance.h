/* What the header says of the recording's host and clock. */
#pragma once

#include "reader/metadata/metadata.h"
#include "reader/reader.h"

/* Fills `info->provenance` but for its file, once the rest of `info` is described. */
void td_read_provenance(const TdMetadata *metadata, TdRecordingInfo *info);
