/* Finds the thread and the process of an SPE record, which at best gives the thread's number. */
#pragma once

#include "base/index.h"
#include "reader/record.h"
#include "reader/spe/rings.h"

typedef struct {
    const TdTraceRings *rings;
    bool has_switches;
    int32_t *running;  /* for each ring: the thread that runs or ran last, or -1 */
    TdIndex processes; /* from a thread */
    uint64_t guesses;  /* records whose thread nothing showed, where there were several */
} TdSpeThreads;

void td_spe_threads_init(TdSpeThreads *threads, const TdTraceRings *rings, bool has_switches);
void td_spe_threads_deinit(TdSpeThreads *threads);

/* Takes each of the other records, in time order with those of SPE. */
void td_spe_threads_observe(TdSpeThreads *threads, const TdRecord *record);

/* Sets the task of `sample`. One without a time comes at the end of its stretch of trace. */
void td_spe_threads_identify(TdSpeThreads *threads, uint32_t ring, const TdSpeRecord *record,
                             TdRecord *sample);
