#include "reader/records/stream_end.h"

#include <string.h>

/* perf calls its child so until the exec. Before it did, the first exec is the only sign. */
static bool names_program(const TdStreamEnd *end, const TdRecord *record) {
    return strcmp(record->comm.name, "perf-exec") == 0 || (record->comm.exec && !end->any_task);
}

void td_stream_end_observe(TdStreamEnd *end, const TdRecord *record) {
    if (record->type == TD_RECORD_COMM && end->pid == 0 && names_program(end, record))
        end->pid = record->pid;
    /* The exit may have been among lost records. */
    if (record->type == TD_RECORD_LOST ||
        (record->type == TD_RECORD_EXIT && record->tid == end->pid))
        end->may_have_exited = true;
}
