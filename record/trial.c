#include "record/trial.h"

#include "base/index.h"
#include "record/affinity.h"
#include "record/kernels.h"

#include <stdlib.h>

enum {
    /* In nanoseconds. Other tools' groups may be taking turns, which last 1 to 10 ms. */
    LONG_ENOUGH = 5000000,
    PATIENCE = 50000000,
    MOST_LAPS = 1000,
    SHORTEST_PERIOD = 120000, /* in cycles, or in nanoseconds of the clock */
    LONG_PERIOD = 1 << 30,
    N_TIMINGS = 9,
    TIMED_STEPS = 120,
};

bool td_can_try(const TdHost *host, const TdCorePlan *core) {
    return host->access == TD_HOST_COUNTERS && (core->live ? core->live->cpu >= 0 : !core->pmu);
}

static const struct perf_event_attr in_user_space = {.exclude_kernel = 1,
                                                     .exclude_callchain_kernel = 1};

TdOpenGroup *td_hold_driver(const TdHost *host) {
    struct perf_event_attr cycles = in_user_space;
    cycles.type = PERF_TYPE_HARDWARE;
    cycles.config = PERF_COUNT_HW_CPU_CYCLES;
    return host->access == TD_HOST_COUNTERS ? td_open_group(&cycles, 1) : NULL;
}

static struct perf_event_attr *encode(const TdCorePlan *core, const GPtrArray *group) {
    uint32_t pmu_type = core->live ? core->live->type : PERF_TYPE_RAW;
    struct perf_event_attr *attrs = g_new(struct perf_event_attr, group->len);
    for (size_t i = 0; i < group->len; i++) {
        const TdModelEvent *event = group->pdata[i];
        attrs[i] = in_user_space;
        attrs[i].type = pmu_type;
        attrs[i].config = event->config;
        attrs[i].config1 = event->config1;
        if (event->kind == TD_EVENT_SOFTWARE) {
            attrs[i].type = PERF_TYPE_SOFTWARE;
        } else if (event->kind != TD_EVENT_CORE) {
            attrs[i].type = event->kind == TD_EVENT_CACHE ? PERF_TYPE_HW_CACHE : PERF_TYPE_HARDWARE;
            attrs[i].config |= core->pmu ? (uint64_t)pmu_type << PERF_PMU_TYPE_SHIFT : 0;
        }
    }
    return attrs;
}

static uint64_t shortest_period(const TdHost *host) {
    return MAX(SHORTEST_PERIOD, td_unthrottled_period(host));
}

/* Whether every event that the kernels cannot leave at zero has counted. */
static bool has_counted(const GPtrArray *group, const TdGroupReading *reading) {
    for (size_t i = 0; i < group->len; i++) {
        const TdModelEvent *event = group->pdata[i];
        if (!reading->counts[i] &&
            (event->never_zero || g_strcmp0(event->generic, "branch-misses") == 0))
            return false;
    }
    return true;
}

/* Most groups pass after a few microseconds of the first kernel. */
static TdTrial watch(TdOpenGroup *open, const GPtrArray *group, uint64_t sampled_period) {
    TdTrial outcome = TD_TRIAL_UNSCHEDULED;
    td_enable_group(open, true);
    for (unsigned turn = 1; turn <= MOST_LAPS * TD_N_KERNELS; turn++) {
        td_run_kernel((turn - 1) % TD_N_KERNELS, 1);
        const TdGroupReading *reading = td_read_group(open);
        if (reading->running && !has_counted(group, reading))
            outcome = TD_TRIAL_SILENT;
        else if (reading->running && sampled_period && !td_has_samples(open))
            outcome = TD_TRIAL_UNSAMPLED;
        else if (reading->running)
            return TD_TRIAL_PASSED;
        bool is_sure = outcome == TD_TRIAL_UNSAMPLED ? reading->counts[0] > 10 * sampled_period
                       : reading->running            ? reading->running > LONG_ENOUGH
                                                     : reading->enabled > PATIENCE;
        if (is_sure && turn % TD_N_KERNELS == 0)
            break;
    }
    return outcome;
}

TdTrial td_try_group(const TdHost *host, const TdCorePlan *core, const GPtrArray *group) {
    G_GNUC_UNUSED g_auto(TdAffinity) before = td_move_to(core->pmu ? core->live->cpu : -1);
    g_autofree struct perf_event_attr *attrs = encode(core, group);
    /* Cycles alone also show whether overflows interrupt. A rarer event might not reach a period.
     */
    bool alone = group->len == 1 && group->pdata[0] == td_core_cycles(core);
    for (size_t i = 0; i < group->len; i++) {
        const TdModelEvent *event = group->pdata[i];
        if (!event->metrics_register && !event->leads_metrics)
            attrs[i].sample_period = alone ? shortest_period(host) : LONG_PERIOD;
    }
    g_autoptr(TdOpenGroup) open = td_open_group(attrs, group->len);
    if (!open)
        return TD_TRIAL_REFUSED;
    return watch(open, group, alone && td_keep_samples(open, 0) ? shortest_period(host) : 0);
}

typedef struct {
    double nanoseconds;
    double count; /* of the event that may sample */
} Timing;

/* The count is 0 if the group had to wait for its turn. */
static Timing time_kernel(TdOpenGroup *group, size_t sampler, uint64_t steps) {
    const TdGroupReading *reading = td_read_group(group);
    uint64_t enabled = reading->enabled, running = reading->running;
    uint64_t count = reading->counts[sampler];
    td_enable_group(group, true);
    td_run_kernel(TD_KERNEL_DIVISION, steps);
    td_enable_group(group, false);
    reading = td_read_group(group);
    double nanoseconds = (double)(reading->running - running);
    bool whole = nanoseconds > 0.99 * (double)(reading->enabled - enabled);
    return (Timing){nanoseconds, whole ? (double)(reading->counts[sampler] - count) : 0};
}

static int by_sample_cost(const void *a, const void *b) {
    return TD_COMPARE(((const TdCosts *)a)->sample, ((const TdCosts *)b)->sample);
}

static double time_turn(TdOpenGroup *group) {
    int64_t least = INT64_MAX;
    for (int i = 0; i < N_TIMINGS; i++) {
        int64_t start = g_get_monotonic_time();
        td_enable_group(group, true);
        td_enable_group(group, false);
        least = MIN(least, g_get_monotonic_time() - start);
    }
    return 1000 * (double)least;
}

/* `attrs[sampler]` has the fields of a sample, and gets its period here. */
static TdCosts measure(const TdHost *host, struct perf_event_attr *attrs, size_t n_events,
                       size_t sampler) {
    uint64_t period = shortest_period(host);
    g_autoptr(TdOpenGroup) counting = td_open_group(attrs, n_events);
    attrs[sampler].sample_period = period;
    g_autoptr(TdOpenGroup) sampling = td_open_group(attrs, n_events);
    if (!counting || !sampling)
        return (TdCosts){0};
    td_keep_samples(sampling, sampler);
    uint64_t steps = TIMED_STEPS * MIN(period / SHORTEST_PERIOD, 8);
    /* The median of pairs, which neither a disturbance nor a drifting clock moves. */
    TdCosts found[N_TIMINGS];
    size_t n_found = 0;
    for (int i = 0; i < N_TIMINGS; i++) {
        Timing plain = time_kernel(counting, sampler, steps);
        Timing sampled = time_kernel(sampling, sampler, steps);
        double n_samples = sampled.count / (double)period;
        if (plain.count > 0 && n_samples >= 1)
            found[n_found++] =
                (TdCosts){.sample = (sampled.nanoseconds - plain.nanoseconds) / n_samples,
                          .cycle = plain.nanoseconds / plain.count};
    }
    qsort(found, n_found, sizeof *found, by_sample_cost);
    TdCosts costs = n_found ? found[n_found / 2] : (TdCosts){0};
    costs.turn = time_turn(counting);
    return costs;
}

static void ask_for_stack(struct perf_event_attr *attr, uint64_t stack_copy) {
    attr->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                        PERF_SAMPLE_CALLCHAIN | (stack_copy ? PERF_SAMPLE_STACK_USER : 0);
    attr->sample_stack_user = stack_copy / 8 * 8;
}

TdCosts td_measure_costs(const TdHost *host, const TdPlan *plan, uint64_t stack_copy) {
    if (!plan) {
        struct perf_event_attr clock = in_user_space;
        clock.type = PERF_TYPE_SOFTWARE;
        clock.config = PERF_COUNT_SW_CPU_CLOCK;
        ask_for_stack(&clock, stack_copy);
        return host->access == TD_HOST_ASSUMED ? (TdCosts){0} : measure(host, &clock, 1, 0);
    }
    for (size_t i = 0; i < plan->cores->len; i++) {
        const TdCorePlan *core = td_plan_core(plan, i);
        if (!td_can_try(host, core) || core->groups->len == 0)
            continue;
        const GPtrArray *group = core->groups->pdata[0];
        guint cycles = 0;
        g_ptr_array_find((GPtrArray *)group, td_core_cycles(core), &cycles);
        G_GNUC_UNUSED g_auto(TdAffinity) before = td_move_to(core->pmu ? core->live->cpu : -1);
        g_autofree struct perf_event_attr *attrs = encode(core, group);
        ask_for_stack(&attrs[cycles], stack_copy);
        attrs[cycles].sample_type |= plan->method == TD_PLAN_LEADER ? PERF_SAMPLE_READ : 0;
        return measure(host, attrs, group->len, cycles);
    }
    return (TdCosts){0};
}
