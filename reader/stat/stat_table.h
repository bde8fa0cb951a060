/* Gathers the counts of perf stat's text, and works out its events, intervals and runs. */
#pragma once

#include "reader/reader.h"
#include "reader/stat/stat_line.h"

typedef struct TdStatTable TdStatTable;

TdStatTable *td_stat_table_new(void);
void td_stat_table_free(TdStatTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdStatTable, td_stat_table_free)

bool td_stat_table_add(TdStatTable *table, const TdStatFields *fields, GError **error);
bool td_stat_table_is_empty(const TdStatTable *table);

/* What only the default table says about the current run. */
void td_stat_table_set_system_wide(TdStatTable *table);
void td_stat_table_set_command(TdStatTable *table, const char *command);
bool td_stat_table_set_elapsed(TdStatTable *table, const char *seconds, GError **error);

/* Where the text shows that a run is over. Runs with the same events share them. */
bool td_stat_table_end_run(TdStatTable *table, GError **error);

/* After the last run's end: hands the events over, and sets what else the text says. */
bool td_stat_table_finish(TdStatTable *table, TdRecordingInfo *info, GError **error);

/* After that, as td_reader_next(). */
const TdRecord *td_stat_table_next(TdStatTable *table);
