/* Turns the running totals that `perf stat record` writes into counts for each interval. An
 * interval's time follows its totals, so they wait for it. */
#pragma once

#include "reader/record.h"
#include "reader/records/counters.h"

typedef struct TdStatRecords TdStatRecords;

/* `per_cpu` says that the totals' CPU numbers mean something. */
TdStatRecords *td_stat_records_new(TdCounters *counters, bool per_cpu);
void td_stat_records_free(TdStatRecords *stat);

/* For a STAT record. */
bool td_stat_records_add(TdStatRecords *stat, TdCursor body, GError **error);

/* For a STAT_ROUND record. */
void td_stat_records_end_interval(TdStatRecords *stat, TdCursor body);

/* At the end of the file. Totals after the last interval count if `whole`: of a cut file, only some
 * events' may be left. */
void td_stat_records_finish(TdStatRecords *stat, bool whole);

/* False if no count is ready. */
bool td_stat_records_next(TdStatRecords *stat, TdRecord *record);

static inline TdRecord td_count_record(uint32_t event, int32_t cpu, uint64_t time, uint64_t value,
                                       double coverage, uint64_t running) {
    return (TdRecord){
        .type = TD_RECORD_COUNT,
        .pid = -1,
        .tid = -1,
        .cpu = cpu,
        .time = time,
        .count = {.event = event, .value = value, .coverage = coverage, .running = running},
    };
}

static inline TdRecord td_run_end_record(uint32_t first_event, uint64_t elapsed) {
    return (TdRecord){
        .type = TD_RECORD_RUN_END,
        .pid = -1,
        .tid = -1,
        .cpu = -1,
        .time = TD_NO_TIME,
        .run_end = {.first_event = first_event, .elapsed = elapsed},
    };
}
