/* With --buildid-mmap, the kernel notes each binary's build-id as it is mapped, so a rebuild cannot
 * pass for it. But perf then no longer copies the binaries to its cache, from which an old
 * recording gets its names after a rebuild. That is made up for here. */
#pragma once

#include "record/command.h"

/* Whether this perf and this kernel can do it, and the user's options for perf leave it open. */
bool td_can_map_build_ids(const TdCommandOptions *options);

/* Caches the finished recording's binaries as perf would have, unless the user turned that off. */
void td_cache_binaries(const TdCommandOptions *options);
