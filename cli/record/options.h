/* What the command line asks of `tdreport record`. */
#pragma once

#include "record/command.h"

typedef struct {
    TdPlanOptions plan;
    TdCommandOptions command; /* its output is still a pattern */
    TdSmt smt;                /* unknown unless given */
    int watchdog;             /* 0 or 1; -1 unless given */
    bool level_given;
    const char *needs_counters; /* an option that time alone cannot meet, or NULL */
    bool memory;
    bool dry_run;
    bool time_only;
    GPtrArray *strings; /* what the options point into */
    char **metrics, **extra, **workload;
} TdRecordOptions;

TdRecordOptions *td_record_options_parse(char **argv, GError **error);
void td_record_options_free(TdRecordOptions *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdRecordOptions, td_record_options_free)
