/* Which events were opened together, and how their counts arrive. */
#pragma once

#include "base/event.h"
#include "reader/metadata/metadata.h"

/* Sets the `group` and `method` of each event. A group's members are contiguous. */
void td_find_groups(const TdMetadata *metadata, TdEvent *events);
