/* The files that share a label: merged for their run's report, and kept apart for their spread. */
#pragma once

#include "metrics/compare/compare.h"

typedef struct {
    GPtrArray *profiles; /* of TdProfile */
    GPtrArray *reports;  /* of TdReport; empty for a run that was made once */
} TdRepeats;

void td_repeats_init(TdRepeats *repeats);
void td_repeats_clear(TdRepeats *repeats);

/* Fills in all of `run` but its label. */
bool td_repeats_analyse(TdRepeats *repeats, const TdReportOptions *options, TdRun *run,
                        GError **error);
