#include "render/tables/json_parallel.h"

#include "render/common/parallel_words.h"

#include <math.h>

void td_json_activities(TdJson *json, const double parts[TD_N_ACTIVITIES]) {
    td_json_open_flat(json, "activities", '{');
    for (TdActivity activity = 0; activity < TD_N_ACTIVITIES; activity++)
        td_json_number(json, td_activity_name(activity), td_precise(parts[activity]));
    td_json_close(json, '}');
}

void td_json_row_activity(TdJson *json, const TdCore *core, const TdRow *row) {
    if (!core->useful)
        return;
    td_json_string(json, "activity", td_activity_name(row->activity));
    if (row->activities[row->activity] < 100)
        td_json_activities(json, row->activities);
    if (!row->balance)
        return;
    td_json_open_flat(json, "balance", '{');
    td_json_number(json, "min", td_precise(row->balance->min));
    td_json_number(json, "mean", td_precise(row->balance->mean));
    td_json_number(json, "max", td_precise(row->balance->max));
    td_json_close(json, '}');
}

static void write_efficiency(TdJson *json, TdEfficiency efficiency) {
    td_json_number(json, "load_balance", td_precise(efficiency.load_balance));
    td_json_number(json, "communication_efficiency", td_precise(efficiency.communication));
    td_json_number(json, "parallel_efficiency", td_precise(efficiency.parallel));
}

static void write_factor(TdJson *json, const char *key, TdEfficiency efficiency) {
    if (isnan(efficiency.parallel))
        return;
    td_json_open_flat(json, key, '{');
    write_efficiency(json, efficiency);
    td_json_close(json, '}');
}

static void write_sleeps(TdJson *json, const GArray *sleeps) {
    td_json_open(json, "sleeps", '[');
    for (size_t i = 0; i < sleeps->len; i++) {
        const TdSleep *sleep = &g_array_index(sleeps, TdSleep, i);
        td_json_open_flat(json, NULL, '{');
        td_json_number(json, "seconds", td_precise(sleep->seconds));
        td_json_number(json, "share", td_precise(sleep->share));
        td_json_number(json, "count", td_whole(sleep->count));
        td_json_string(json, "activity",
                       sleep->activity == TD_USEFUL ? NULL : td_activity_name(sleep->activity));
        td_json_open(json, "stack", '[');
        for (size_t depth = 0; depth < sleep->stack->len; depth++)
            td_json_string(json, NULL, sleep->stack->pdata[depth]);
        td_json_close(json, ']');
        td_json_close(json, '}');
    }
    td_json_close(json, ']');
}

void td_json_parallel(TdJson *json, const TdReport *report) {
    const TdParallel *parallel = &report->parallel;
    td_json_number(json, "elapsed", td_precise(parallel->elapsed));
    td_json_number(json, "busy_cpus", td_precise(parallel->busy_cpus));
    if (td_is_parallel(parallel)) {
        td_json_open(json, "parallel", '{');
        td_json_number(json, "workers", td_whole(parallel->workers));
        td_json_number(json, "processes", td_whole(parallel->processes));
        td_json_number(json, "elapsed", td_precise(parallel->elapsed));
        write_efficiency(json, parallel->whole);
        td_json_number(json, "margin", td_precise(parallel->margin));
        write_factor(json, "mpi", parallel->mpi);
        write_factor(json, "threads", parallel->thread);
        td_json_activities(json, parallel->activities);
        td_json_optional_string(json, "caveat", td_caveat_text(parallel));
        td_json_close(json, '}');
    }
    if (report->sleeps->len)
        write_sleeps(json, report->sleeps);
}

void td_json_scaling(TdJson *json, const TdComparison *comparison, size_t run) {
    const TdScaling *scaling = &comparison->runs[run].scaling;
    if (run > 0) {
        td_json_number(json, "speedup", td_precise(scaling->speedup));
        td_json_bool(json, "speedup_significant", scaling->significant);
    }
    if (!comparison->scales)
        return;
    td_json_open_flat(json, "scaling", '{');
    td_json_number(json, "workers", td_whole(comparison->runs[run].report->parallel.workers));
    td_json_number(json, "efficiency", td_precise(scaling->efficiency));
    td_json_number(json, "computation_scaling", td_precise(scaling->computation));
    td_json_open(json, "parts", '{');
    for (size_t part = 0; part < TD_N_SCALING_PARTS; part++)
        td_json_number(json, td_time_parts[part].id, td_precise(scaling->parts[part]));
    td_json_close(json, '}');
    td_json_close(json, '}');
}
