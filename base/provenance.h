/* Where and when a recording was made: what tells the files that it ran from later ones. */
#pragma once

#include "base/file.h"

typedef enum {
    TD_CLOCK_NONE, /* samples have no times */
    TD_CLOCK_PERF, /* the scheduler's, which perf uses unless it is given -k */
    TD_CLOCK_MONOTONIC,
    TD_CLOCK_OTHER,
} TdRecordingClock;

/* What is unknown is empty or 0. Times are in nanoseconds, and wall times count from 1970. */
typedef struct {
    char host[65], kernel_release[65];
    TdRecordingClock clock;
    uint64_t reference_time; /* one moment by the recording's clock, */
    int64_t reference_wall;  /* and by the wall clock */
    uint64_t first_sample, last_sample;
    TdFileStatus file;    /* of the recording itself, unless it comes through a pipe */
    bool follows_command; /* it lasted as long as the processes that began in it */
} TdProvenance;
