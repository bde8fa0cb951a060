#include "check/judge.h"

#include "base/index.h"
#include "check/verdicts.h"
#include "record/periods.h"

#include <math.h>
#include <stdlib.h>

/* In percent. Two runs of the same instructions differ by a few, and a recording adds its own. */
static const double totals_tolerance = 10;

/* A count below this fraction of the cycles is compared with that fraction, since interrupts alone
 * cause more of some rare events than the kernels do. It may then be off by 1% of the cycles. */
static const double least_base = 0.1;

static TdTestOutcome count_passes(unsigned n_passed, unsigned n_all, TdResult otherwise) {
    return (TdTestOutcome){n_passed == n_all && n_all ? TD_RESULT_PASSED : otherwise, NULL,
                           n_passed, n_all};
}

static TdTestOutcome judge_groups(const TdCheckRun *run) {
    unsigned n_groups = 0, n_ran = 0;
    for (size_t i = 0; i < run->events->len; i++) {
        const TdSeenEvent *seen = td_seen_event(run, i);
        n_groups += seen->is_cycles;
        n_ran += seen->is_cycles && seen->sampled > 0;
    }
    return count_passes(n_ran, n_groups, TD_RESULT_UNSCHEDULED);
}

static void note_dead(TdJudgedCore *core, const char *name, TdTrial fault) {
    for (size_t i = 0; i < core->dead->len; i++)
        if (g_str_equal(g_array_index(core->dead, TdFailedEvent, i).name, name))
            return;
    g_array_append_vals(core->dead, &(TdFailedEvent){g_strdup(name), fault}, 1);
}

/* An event that may be zero, such as machine clears, cannot fail here. A wrong verdict shows it. */
static TdTestOutcome judge_events(TdJudgedCore *core, const TdCheckRun *run,
                                  const TdBindingInfo *info) {
    unsigned n_all = run->failed->len, n_counted = 0;
    for (size_t i = 0; i < run->failed->len; i++) {
        const TdFailedEvent *failed = &g_array_index(run->failed, TdFailedEvent, i);
        note_dead(core, failed->name, failed->fault);
    }
    for (size_t i = 0; i < run->events->len; i++) {
        const TdSeenEvent *seen = td_seen_event(run, i);
        bool ran = td_group_cycles(run, i)->sampled > 0;
        if (ran && info->dead[i])
            note_dead(core, seen->event.name, TD_TRIAL_SILENT);
        else if (!ran && !seen->is_cycles)
            note_dead(core, seen->event.name, TD_TRIAL_UNSCHEDULED);
        /* Every group has its own cycles, which count as one event. */
        bool is_new = !seen->is_cycles || seen->event.group == 0;
        n_all += is_new;
        n_counted += is_new && ran && !info->dead[i];
    }
    return count_passes(n_counted, n_all, TD_RESULT_DEAD_EVENTS);
}

/* In percent, beyond what whole periods explain. */
static double deviation(double sampled, double expected, uint64_t period, double base) {
    double excess = fmax(0, fabs(sampled - expected) - 2 * (double)period);
    return copysign(100 * excess / fmax(base, 1), sampled - expected);
}

/* A group samples only during its turns, so events are compared per cycle of their group. As for
 * cycles, no group may have more than were counted, and all groups together must have as many. */
static double event_deviation(const TdCheckRun *run, size_t index, double all_cycles) {
    const TdSeenEvent *seen = td_seen_event(run, index), *cycles = td_group_cycles(run, index);
    double counted = (double)seen->counted, sampled = (double)seen->sampled;
    if (seen->is_cycles)
        return deviation(sampled > counted ? sampled : fmin(all_cycles, counted), counted,
                         seen->event.period, counted);
    double expected = counted * (double)cycles->sampled / fmax((double)cycles->counted, 1);
    return deviation(sampled, expected, seen->event.period,
                     fmax(expected, least_base * (double)cycles->sampled));
}

static TdTestOutcome judge_totals(const TdCheckRun *run) {
    double all_cycles = 0;
    for (size_t i = 0; i < run->events->len; i++) {
        const TdSeenEvent *seen = td_seen_event(run, i);
        if (seen->is_cycles && (!seen->sampled || !seen->counted))
            return (TdTestOutcome){.result = TD_RESULT_UNSCHEDULED, .figure = NAN};
        all_cycles += seen->is_cycles ? (double)seen->sampled : 0;
    }
    TdTestOutcome worst = {0};
    for (size_t i = 0; i < run->events->len; i++) {
        double off = event_deviation(run, i, all_cycles);
        if (fabs(off) > fabs(worst.figure))
            worst = (TdTestOutcome){.subject = td_seen_event(run, i)->event.name, .figure = off};
    }
    worst.result =
        fabs(worst.figure) > totals_tolerance ? TD_RESULT_TOTALS_DIFFER : TD_RESULT_PASSED;
    return worst;
}

static int by_value(const void *a, const void *b) {
    return TD_COMPARE(*(const double *)a, *(const double *)b);
}

/* The median of the kernels, since the memory kernel's time varies by more than any overhead. */
static TdTestOutcome judge_overhead(const TdCoreEvidence *core, const TdCheckRun *run) {
    double slowdowns[TD_N_KERNELS];
    for (size_t i = 0; i < TD_N_KERNELS; i++) {
        if (core->seconds[i] <= 0)
            return (TdTestOutcome){.result = TD_RESULT_PERF_FAILED, .figure = NAN};
        slowdowns[i] = run->seconds[i] / core->seconds[i] - 1;
    }
    qsort(slowdowns, TD_N_KERNELS, sizeof *slowdowns, by_value);
    double median = fmax(0, slowdowns[TD_N_KERNELS / 2]);
    return (TdTestOutcome){.result = median > TD_MOST_OVERHEAD ? TD_RESULT_SLOW : TD_RESULT_PASSED,
                           .figure = 100 * median};
}

static bool judge_run(TdJudgement *judgement, TdJudgedCore *core, size_t method, const char *model,
                      GError **error) {
    const TdCheckRun *run = &core->seen->runs[method];
    TdTestOutcome *outcomes = core->outcomes[method];
    TdResult absent = run->failed->len && run->state == TD_RUN_NOT_RECORDED ? TD_RESULT_DEAD_EVENTS
                                                                            : TD_RESULT_PERF_FAILED;
    for (size_t test = 0; test < TD_N_TESTS; test++)
        outcomes[test] = (TdTestOutcome){.result = absent, .figure = NAN};
    if (run->state == TD_RUN_NOT_RECORDED) {
        judge_events(core, run, NULL);
        return true;
    }
    g_autoptr(GPtrArray) bindings = td_bind_run(&judgement->evidence->machine, run, model, error);
    if (!bindings)
        return false;
    outcomes[TD_TEST_GROUPS] = judge_groups(run);
    outcomes[TD_TEST_EVENTS] = judge_events(core, run, td_binding_info(bindings->pdata[0]));
    for (size_t kernel = 0; kernel < TD_N_KERNELS; kernel++) {
        TdTestOutcome *outcome = &outcomes[TD_TEST_KERNELS + kernel];
        *outcome = td_judge_kernel(core->model, bindings->pdata[0], run, kernel);
        if (outcome->subject)
            outcome->subject = g_string_chunk_insert_const(judgement->names, outcome->subject);
    }
    if (run->state == TD_RUN_COMPLETE)
        outcomes[TD_TEST_TOTALS] = judge_totals(run);
    outcomes[TD_TEST_OVERHEAD] = judge_overhead(core->seen, run);
    return true;
}

static void core_clear(void *data) {
    TdJudgedCore *core = data;
    td_model_free(core->model);
    g_array_unref(core->dead);
}

static bool judge_core(TdJudgement *judgement, const TdCoreEvidence *seen, const char *model,
                       GError **error) {
    TdModel *chosen = td_model_choose(model, &judgement->evidence->machine, seen->pmu, error);
    if (!chosen)
        return false;
    g_array_set_size(judgement->cores, judgement->cores->len + 1);
    TdJudgedCore *core = &g_array_index(judgement->cores, TdJudgedCore, judgement->cores->len - 1);
    *core = (TdJudgedCore){.seen = seen, .model = chosen, .dead = td_faults_new()};
    for (size_t method = 0; method < TD_N_RUNS && !seen->out_of_reach; method++) {
        if (!judge_run(judgement, core, method, model, error))
            return false;
        for (size_t test = 0; test < TD_N_TESTS; test++) {
            judgement->n_passed += core->outcomes[method][test].result == TD_RESULT_PASSED;
            judgement->n_failed += td_is_failure(core->outcomes[method][test].result);
        }
    }
    return true;
}

TdJudgement *td_judge_evidence(const TdEvidence *evidence, const char *model, GError **error) {
    g_autoptr(TdJudgement) judgement = g_new(TdJudgement, 1);
    *judgement = (TdJudgement){.evidence = evidence,
                               .cores = g_array_new(FALSE, FALSE, sizeof(TdJudgedCore)),
                               .names = g_string_chunk_new(256)};
    g_array_set_clear_func(judgement->cores, core_clear);
    for (size_t i = 0; i < evidence->cores->len; i++)
        if (!judge_core(judgement, &g_array_index(evidence->cores, TdCoreEvidence, i),
                        model ? model : evidence->model, error))
            return NULL;
    return g_steal_pointer(&judgement);
}

void td_judgement_free(TdJudgement *judgement) {
    g_array_unref(judgement->cores);
    g_string_chunk_free(judgement->names);
    g_free(judgement);
}
