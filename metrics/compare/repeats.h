/* The files that share a label: merged for their run's report, and kept apart for their spread. */
#pragma once

#include "metrics/compare/compare.h"
#include "profile/tally/shelf.h"

struct TdRepeats {
    GPtrArray *profiles; /* of TdProfile */
    GPtrArray *reports;  /* of TdReport; empty for a run that was made once */
};

TdRepeats *td_repeats_new(void);
void td_repeats_free(TdRepeats *repeats);

/* Fills in the rest of `run` from its label and its repeats. A recording is no repeat of itself.
 * Several repeats end on `shelf`. */
bool td_repeats_analyse(const TdReportOptions *options, TdRun *run, TdShelf *shelf,
                        GPtrArray *notices, GError **error);

/* One of an analysed run's repeats. */
const TdProfile *td_repeat(const TdRun *run, size_t index);
