/* The formats of a recording's tracepoints. */
#pragma once

#include "reader/metadata/metadata.h"
#include "reader/record.h"

/* Where a number stands in a tracepoint's raw data. */
typedef struct {
    uint32_t offset;
    uint32_t size; /* 4 or 8 */
} TdRawField;

/* sched:sched_switch, as the recorded kernel wrote it. */
typedef struct {
    TdRawField prev_tid, next_tid, prev_state;
    uint64_t waiting_states; /* any of these bits: the task cannot run */
    uint64_t dead_states;
} TdSwitchFormat;

typedef struct {
    char *name; /* system:event; NULL if the file has no format for it */
    bool is_switch;
    TdSwitchFormat switch_format;
} TdTracepoint;

/* One TdTracepoint for each event, in an array that clears them. */
GArray *td_read_tracepoints(const TdMetadata *metadata);

/* Fills the sample's switch fields, unless `raw` is too short for them. */
void td_decode_switch(const TdSwitchFormat *format, TdCursor raw, TdSample *sample);
