/* A perf.data file, stream or directory: the stages from its bytes to its records, put together. */
#pragma once

#include "reader/bytes/input.h"
#include "reader/reader.h"

typedef struct TdPerfData TdPerfData;

/* Takes `input`, which was opened at `path`: for a directory, that of its `data` file. Fills
 * `info`, which must outlive the result. */
TdPerfData *td_perf_data_open(TdInput *input, const char *path, bool in_directory,
                              TdRecordingInfo *info, GError **error);
void td_perf_data_free(TdPerfData *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdPerfData, td_perf_data_free)

/* As in reader.h. */
const TdRecord *td_perf_data_next(TdPerfData *data, GError **error);
void td_perf_data_progress(const TdPerfData *data, uint64_t *done, uint64_t *total);
