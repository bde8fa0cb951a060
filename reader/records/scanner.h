/* Finds the runs of a recording: stretches of records that are already in time order. perf copies
 * each CPU's ring in turn, so runs are long, and merging them is much cheaper than sorting records.
 * Past the first batch, files may be read, unpacked and scanned on a thread of their own. */
#pragma once

#include "reader/bytes/framer.h"
#include "reader/metadata/layout.h"

typedef struct {
    const TdRecordSpan *section;
    TdReadBlock *block; /* a reference */
    const uint8_t *bytes;
    uint64_t offset; /* as in TdRawRecord */
    uint64_t time;   /* of the first record */
    uint32_t size;   /* 0 for a marker, which says that nothing before `time` is still to come */
    bool unpacked;
} TdSortedRun;

typedef struct {
    GArray *runs;      /* of TdSortedRun, in file order */
    uint64_t progress; /* bytes of input up to here */
    bool last;
    bool truncated;
    GError *error; /* why it is the last, if that is a fault */
} TdBatch;

/* Where every sample has the time that it is sorted by, in the host's byte order; else 0. */
static inline size_t td_sample_time_at(const TdLayouts *layouts) {
    return layouts->ordered && layouts->uniform && !layouts->swap ? layouts->events->sample.time
                                                                  : 0;
}

typedef struct TdScanner TdScanner;

/* The arguments must outlive it. */
TdScanner *td_scanner_new(const TdRecordSpan *sections, size_t n_sections, const TdLayouts *layouts,
                          TdReadBlockPool *pool);
void td_scanner_free(TdScanner *scanner);

/* Holds until the next call, which must not follow the last batch. The caller may take the runs'
 * references, and leave NULL. */
TdBatch *td_scanner_next(TdScanner *scanner);
