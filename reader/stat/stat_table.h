/* Gathers the counts of perf stat's text, and works out its events, intervals and runs. */
#pragma once

#include "reader/reader.h"
#include "reader/stat/stat_line.h"

typedef struct TdStatTable TdStatTable;

TdStatTable *td_stat_table_new(void);
void td_stat_table_free(TdStatTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdStatTable, td_stat_table_free)

bool td_stat_table_add(TdStatTable *table, const TdStatFields *fields, GError **error);

/* `perf stat --append` puts several runs in a file. Those with the same events add up. */
void td_stat_table_end_run(TdStatTable *table);

/* After the last count: hands the events over, and sets what else the text says. */
void td_stat_table_finish(TdStatTable *table, TdRecordingInfo *info);

/* After that, as td_reader_next(). */
const TdRecord *td_stat_table_next(TdStatTable *table);
