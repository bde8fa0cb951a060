#include "render/common/parallel_words.h"

#include "render/common/names.h"
#include "render/common/wording.h"

#include <math.h>
#include <string.h>

enum {
    FRAMES_OF_A_SLEEP = 4,
    FRAME_WIDTH = 28,
    LEAST_NOTED_LOSS = 10, /* points of communication efficiency */
};

/* Waiting is purple, which no top-down category is, and far darker or paler than their blues. */
#define PART(name, words, fill, hatch)                                                             \
    {                                                                                              \
        .id = (name), .title = (words), .unit = TD_UNIT_PERCENT, .level = 1, .parent = -1,         \
        .stacks = true, .colour = (fill), .pattern = TD_PATTERN_##hatch                            \
    }

const TdQuantity td_time_parts[TD_N_SCALING_PARTS] = {
    [TD_USEFUL] = PART("useful", TD_USEFUL_WORK, 0x8497AB, SOLID),
    [TD_IN_OPENMP] = PART("openmp", "Waiting in OpenMP", 0x7A2E70, LEVEL),
    [TD_IN_MPI] = PART("mpi", "Waiting in MPI", 0x2E2250, LEVEL),
    [TD_IN_LOCKS] = PART("locks", "Waiting in locks", 0xDDBBE6, LEVEL),
    [TD_SCALING_EXTRA_WORK] = PART("extra_work", "Added work", 0xE69F00, RISING),
    [TD_SCALING_OFF_CPU] = PART("off_cpu", "Not running", 0xDADDE1, FAINT),
};

const char *td_wait_title(TdActivity activity) {
    return (const char *const[]){"", "OpenMP", "MPI", "locks"}[activity];
}

const char *td_wait_advice(TdActivity activity) {
    static const char *const advice[TD_N_ACTIVITIES] = {
        [TD_IN_OPENMP] =
            "Threads wait for the busiest one, or for serial code, so tuning this function gains "
            "nothing. Balance the work, as with schedule(dynamic), or make parallel regions "
            "longer.",
        [TD_IN_MPI] =
            "Ranks wait for the busiest one, or for messages, so tuning this function gains "
            "nothing. If some ranks have more work than others, balance their load. Otherwise "
            "send fewer and larger messages, or overlap them with work.",
        [TD_IN_LOCKS] =
            "Threads take locks, or wait for each other, so tuning this function gains nothing. "
            "Balance their work, take locks less often, or give each thread data of its own.",
    };
    return advice[activity];
}

const char *td_whole_title(const TdCore *core) {
    return td_core_waits(core) ? TD_USEFUL_WORK : TD_WHOLE_PROGRAM;
}

const char *td_compared_whole_title(const TdComparedCore *core) {
    return core->whole == &core->useful ? TD_USEFUL_WORK : TD_WHOLE_PROGRAM;
}

char *td_workers_text(const TdParallel *parallel) {
    TdNumber workers = td_grouped(parallel->workers);
    if (parallel->processes > 1 && parallel->processes < parallel->workers)
        return g_strdup_printf("%s threads in %s processes", workers.text,
                               td_grouped(parallel->processes).text);
    return g_strdup_printf("%s %s", workers.text,
                           parallel->processes > 1 ? "processes" : "threads");
}

const char *td_caveat_text(const TdParallel *parallel) {
    static const char *const texts[] = {
        [TD_CAVEAT_USER_ONLY] = "The kernel was not sampled, so time there counts as not running.",
        [TD_CAVEAT_OVERSUBSCRIBED] =
            "There are more workers than CPUs, so each spends some time waiting for one.",
        [TD_CAVEAT_TIME_MISSING] =
            "Part of the time was not sampled, as with lost samples, so no efficiency is given.",
        [TD_CAVEAT_FEW_SAMPLES] = "Each worker has too few samples for an efficiency.",
    };
    return texts[parallel->caveat];
}

const char *td_off_cpu_text(const TdParallel *parallel) {
    double parts[TD_N_SCALING_PARTS], loss = 100 - parallel->whole.communication;
    td_share_out_time(parallel, parts);
    bool explains = loss >= LEAST_NOTED_LOSS && 2 * parts[TD_SCALING_OFF_CPU] >= loss;
    return explains && parallel->caveat != TD_CAVEAT_OVERSUBSCRIBED
               ? "Time off the CPU, asleep or behind other jobs, lowers communication efficiency "
                 "too."
               : NULL;
}

void td_append_imbalance(GString *text, const TdFinding *finding) {
    const TdRowBalance *balance = &finding->balance;
    if (balance->by_one_worker)
        g_string_append_printf(text, ": serial, as one worker spends %s in it and the others none.",
                               td_duration(balance->max).text);
    else
        g_string_append_printf(
            text, ": imbalanced, as workers spend from %s to %s %s, and %s on average.",
            td_duration(balance->min).text, td_duration(balance->max).text,
            finding->row->label ? "in it" : "on useful work", td_duration(balance->mean).text);
    g_string_append_printf(text, " Perfect balance would save up to %s, %.0f%% of the run.",
                           td_duration(finding->saving).text, finding->part);
}

void td_append_waiting(GString *text, const TdCore *core, const TdFinding *finding) {
    g_string_append_printf(text, ": waiting in %s, which takes %.0f%% of all %s.",
                           td_wait_title(finding->activity), finding->part, td_weight_title(core));
    if (finding->call) {
        g_autofree char *call = td_shorten_name(finding->call, &td_room_in_sentence);
        g_string_append_printf(text, " Its calls of %s hold %.0f%% of that.", call,
                               finding->call_part);
    } else if (finding->has_callers) {
        g_string_append(text, " --children shows the callers.");
    }
}

const char *td_imbalance_advice(const TdFinding *finding) {
    return finding->balance.by_one_worker
               ? "Share this work among the workers, or let it run beside theirs."
               : "Give the busiest worker less: divide the data by its cost, or hand out smaller "
                 "pieces as workers become free.";
}

bool td_any_speedup(const TdRun *runs, size_t n_runs) {
    for (size_t run = 1; run < n_runs; run++)
        if (!isnan(runs[run].scaling.speedup))
            return true;
    return false;
}

bool td_any_parallel(const TdRun *runs, size_t n_runs) {
    for (size_t run = 0; run < n_runs; run++)
        if (td_is_parallel(&runs[run].report->parallel))
            return true;
    return false;
}

void td_append_elapsed(GString *text, const TdRun *first, const TdRun *run) {
    const TdParallel *before = &first->report->parallel, *own = &run->report->parallel;
    g_string_append_printf(text, " runs in %s against %s, a speed-up of %s%s",
                           td_duration(own->elapsed).text, td_duration(before->elapsed).text,
                           td_fixed(run->scaling.speedup, 2).text,
                           run->scaling.significant ? "" : " that may be noise");
    if (fabs(own->busy_cpus - before->busy_cpus) >= 0.05)
        g_string_append_printf(text, ", with %s CPUs busy against %s",
                               td_fixed(own->busy_cpus, 2).text,
                               td_fixed(before->busy_cpus, 2).text);
}

/* Of a stripped library's functions in a row, the first tells as much as all. */
static bool adds_nothing(const char *name, const char *callee) {
    const char *address = strstr(name, "+0x");
    return g_str_equal(name, TD_UNKNOWN_NAME) || g_str_equal(name, TD_BROKEN_STACK) ||
           (address && strncmp(name, callee, address - name + 1) == 0);
}

char *td_sleep_place(const TdSleep *sleep) {
    GString *place = g_string_new(NULL);
    for (size_t i = 0, shown = 0; i < sleep->stack->len && shown < FRAMES_OF_A_SLEEP; i++) {
        const char *name = sleep->stack->pdata[i];
        if (i > 0 && adds_nothing(name, sleep->stack->pdata[i - 1]))
            continue;
        g_autofree char *brief =
            td_shorten_name(name, &(TdRoom){FRAME_WIDTH, td_measure_cells, NULL});
        g_string_append_printf(place, "%s%s", shown++ ? " ← " : "", brief);
    }
    return g_string_free(place, false);
}
