/* What perf runs during a check: this same program, as `tdreport check --workload WORK`. Every run
 * of one WORK executes the same instructions, so that their counts and times compare. */
#pragma once

#include "record/kernels.h"

#include <stdbool.h>

/* WORK in which each kernel, or the sled, takes about so long on this CPU. The caller frees it. */
char *td_size_kernels(double seconds);
char *td_size_sled(double seconds);

/* Does the work, and gives a line to print, for the caller to free. */
char *td_do_work(const char *work, GError **error);

/* From that line: the seconds of each kernel's quickest round, or the sled's place. */
bool td_read_kernel_times(const char *line, double seconds[TD_N_KERNELS]);
bool td_read_sled(const char *line, TdSled *sled);
