/* A first look at the start of the records, for what the header leaves unsaid. In pipe mode that is
 * everything. Without a table of groups, the first readings show which events are read together. */
#pragma once

#include "reader/bytes/framer.h"
#include "reader/metadata/metadata.h"

/* On success there is at least one event. */
bool td_survey(const TdRecordSpan *sections, size_t n_sections, TdMetadata *metadata,
               TdReadBlockPool *pool, GError **error);
