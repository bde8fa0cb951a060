/* The trace of each CPU or thread, as one run of records. perf copies a ring's data whenever the
 * kernel lets go of some, so its buffers lie anywhere in the file. They are found in a pass of
 * their own, and then read a little at a time. */
#pragma once

#include "reader/bytes/framer.h"
#include "reader/spe/packets.h"

typedef struct TdTraceRings TdTraceRings;

typedef struct {
    int32_t cpu; /* -1 if the ring follows a thread */
    int32_t tid; /* else the first thread that perf was asked to follow, or -1 */
} TdRingOwner;

/* The section's input must be a file, and outlive it. */
TdTraceRings *td_trace_rings_find(const TdRecordSpan *section, bool swap, TdReadBlockPool *pool,
                                  GError **error);
void td_trace_rings_free(TdTraceRings *rings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdTraceRings, td_trace_rings_free)

uint32_t td_trace_rings_count(const TdTraceRings *rings);
TdRingOwner td_trace_ring_owner(const TdTraceRings *rings, uint32_t ring);

/* TD_NONE if the file has no data of that CPU, or failing that of that thread. */
uint32_t td_trace_ring_of(const TdTraceRings *rings, int32_t cpu, int32_t tid);

/* The ring's next whole record, and where it ends, as the kernel counts the ring's bytes. False at
 * the end, with `error` set if the end is a fault. */
bool td_trace_ring_next(TdTraceRings *rings, uint32_t ring, TdSpeRecord *record, uint64_t *end,
                        GError **error);

/* The places so far where bytes made no record, or two snapshots did not meet. */
uint64_t td_trace_rings_damage(const TdTraceRings *rings);
