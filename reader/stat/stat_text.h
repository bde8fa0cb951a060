/* Reads what perf stat printed, in any form, among whatever else went to the same file. */
#pragma once

#include "reader/bytes/input.h"
#include "reader/stat/stat_table.h"

/* Reads all of `input`, and fills `info`. Input without a count is an error that says what it is
 * not. */
TdStatTable *td_read_stat_text(TdInput *input, TdRecordingInfo *info, GError **error);
