/* A stream has no end marker, and a killed perf mostly leaves whole records. But where perf started
 * the program, the program's exit must be among them. */
#pragma once

#include "reader/record.h"

typedef struct {
    bool any_task; /* other processes are recorded too */
    int32_t pid;   /* the program's; 0 until it is known */
    bool may_have_exited;
} TdStreamEnd;

void td_stream_end_observe(TdStreamEnd *end, const TdRecord *record);

static inline bool td_stream_ended_early(const TdStreamEnd *end) {
    return end->pid > 0 && !end->may_have_exited;
}
