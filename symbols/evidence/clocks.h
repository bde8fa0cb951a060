/* Sets a recording's times against the wall clock, by which files are dated.
 *
 * Only a recording made with -k says how the two relate. For others there are two bounds: the
 * recording's own file was last written after its last record, and until the next boot the host's
 * perf clock can be read again. A `time` of 0 is unknown; `wall` counts nanoseconds from 1970. */
#pragma once

#include "base/provenance.h"

#define TD_SECOND INT64_C(1000000000)

bool td_is_this_host(const TdProvenance *provenance);
/* Whether the kernel that runs here has this release, which may be NULL. */
bool td_is_running_release(const char *release);

/* Both are false when in doubt. */
bool td_is_surely_after(const TdProvenance *provenance, int64_t wall, uint64_t time);
bool td_is_surely_before(const TdProvenance *provenance, int64_t wall, uint64_t time);

/* When perf finished, or 0 if that is lost, as in a pipe or in a copy that got a new date. */
int64_t td_recording_end(const TdProvenance *provenance);

/* The wall time at which this machine booted. */
int64_t td_boot_time(void);

/* What to add to CLOCK_MONOTONIC for the recording's clock at about `time`. False if unknown. */
bool td_monotonic_offset(const TdProvenance *provenance, uint64_t time, int64_t *offset);
