/* What this machine still knows of a recorded process, whose number may since have been reused. */
#pragma once

#include "base/provenance.h"
#include "symbols/evidence/outcome.h"

typedef struct {
    const TdProvenance *provenance;
    TdOutcome *outcome;
    int32_t pid;
    uint64_t began; /* its fork or exec, or 0 if that was before the recording */
    uint64_t time;  /* at which it ran; 0 if unknown */
} TdProcess;

/* Its number in its own PID namespace if it still runs, or else 0. */
int32_t td_process_own_pid(const TdProcess *process);

/* Whether the file was last written before the process began, or after it ended. */
bool td_process_cannot_have_written(const TdProcess *process, const char *path);
