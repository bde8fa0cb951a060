/* The lines of `perf stat -x`. perf quotes nothing, so the separator may also be a decimal mark or
 * part of an event's name. Fields are therefore found by their shape, outwards from the event:
 *
 *     [time] [place [CPUs]] value unit event [cgroup] [variance%] [run-time percent] [metric unit]
 */
#pragma once

#include "reader/stat/stat_line.h"

typedef struct TdStatCsv TdStatCsv;

TdStatCsv *td_stat_csv_new(void);
void td_stat_csv_free(TdStatCsv *csv);

/* False if the line is something else: a comment, a metric or the program's own output. Unless
 * `may_be_short`, a count needs its running time. */
bool td_stat_csv_split(TdStatCsv *csv, const char *line, bool may_be_short, TdStatFields *fields);
