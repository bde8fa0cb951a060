#include "record/periods.h"

#include <math.h>

/* In cycles. A leader's window is shorter, because short windows blend less and only one event
 * interrupts. Copying the stack for DWARF costs about ten times a plain sample. */
enum {
    EVENTS_PERIOD = 2000000,
    /* Level 1 decides the verdict, so its period shrinks as more groups take turns with it. */
    LEVEL_1_PERIOD = 540000,
    MOST_TURNS = 3,
    LEADER_PERIOD = 700000,
    MEMORY_PERIOD = 1000000, /* about the mean between memory samples */
    DWARF_FACTOR = 8,
};

/* In Hz. With DWARF and the usual copy, the clock samples about as often as events would. */
enum {
    PERFS_CLOCK_RATE = 4000,
    DWARF_CLOCK_RATE = 1999,
    LEAST_CLOCK_RATE = 99,
};

/* In nanoseconds, for a machine that was not measured. The first is a guess at bare metal's, and no
 * measurement is believed to be lower. */
static const double least_sample_cost = 1500;
static const double usual_cycle = 1.0 / 3;

/* However dear the groups' turns are, samples may take this much. */
static const double least_budget = 0.01;

/* Larger copies are taken less often, so that the file grows no faster. */
static uint64_t usual_copies(const TdSamplingChoice *choice) {
    return (choice->stack_copy + TD_USUAL_STACK_COPY - 1) / TD_USUAL_STACK_COPY;
}

static bool is_in_level_1(const TdCorePlan *core, const TdModelEvent *event) {
    return core->in_level_1[event - core->model->events];
}

static bool holds_level_1(const TdCorePlan *core, const GPtrArray *group) {
    for (size_t i = 0; i < group->len; i++)
        if (group->pdata[i] != td_core_cycles(core) && is_in_level_1(core, group->pdata[i]))
            return true;
    return false;
}

/* IPC is seldom near the pipeline's width, and a low one needs samples too. */
static double highest_rate(const TdModelEvent *event) {
    return g_strcmp0(event->generic, "instructions") == 0 ? 2 : event->most_per_cycle;
}

double td_event_period(const TdPeriods *periods, const TdCorePlan *core, const GPtrArray *group,
                       const TdModelEvent *event) {
    if (periods->leader)
        return event == td_core_cycles(core) ? periods->usual : 0;
    bool often = is_in_level_1(core, event) && holds_level_1(core, group);
    return (often ? periods->level_1 : periods->usual) * highest_rate(event);
}

/* Groups are taken to have equal turns, and events other than cycles to count at half of their
 * highest rate. */
static double samples_per_cycle(const TdPeriods *periods, const TdCorePlan *core) {
    double sum = 0;
    for (size_t i = 0; i < core->groups->len; i++) {
        const GPtrArray *group = core->groups->pdata[i];
        for (size_t j = 0; j < group->len; j++) {
            const TdModelEvent *event = group->pdata[j];
            double period = td_event_period(periods, core, group, event);
            if (period > 0)
                sum += (event == td_core_cycles(core) ? 1 : highest_rate(event) / 2) / period;
        }
    }
    return sum / MAX(core->groups->len, 1);
}

static double base_period(unsigned period, const TdHost *host, const TdSamplingChoice *choice) {
    uint64_t longer = period * MAX(DWARF_FACTOR * usual_copies(choice), 1);
    return (double)(choice->period ? choice->period : MAX(longer, td_unthrottled_period(host)));
}

TdPeriods td_choose_periods(const TdHost *host, const TdCorePlan *core, TdPlanMethod method,
                            const TdSamplingChoice *choice) {
    bool leader = method == TD_PLAN_LEADER;
    TdPeriods periods = {
        .leader = leader,
        .level_1 =
            base_period(LEVEL_1_PERIOD / CLAMP(core->groups->len, 1, MOST_TURNS), host, choice),
        .usual = base_period(leader ? LEADER_PERIOD : EVENTS_PERIOD, host, choice),
    };
    const TdCosts *costs = &choice->costs;
    if (core->groups->len > 1 || choice->memory)
        periods.turn_overhead = costs->turn / (core->live ? core->live->turn_length : INFINITY);
    double rate = samples_per_cycle(&periods, core) + (choice->memory ? 1.0 / MEMORY_PERIOD : 0);
    double sampling = rate * fmax(costs->sample, least_sample_cost) /
                      (costs->cycle > 0 ? costs->cycle : usual_cycle);
    double budget = fmax(TD_OVERHEAD_AIM - periods.turn_overhead, least_budget);
    periods.stretch = choice->period ? 1 : fmax(1, sampling / budget);
    periods.level_1 *= periods.stretch;
    periods.usual *= periods.stretch;
    periods.overhead = periods.turn_overhead + sampling / periods.stretch;
    return periods;
}

unsigned td_clock_rate(const TdSamplingChoice *choice) {
    uint64_t rate =
        usual_copies(choice) ? DWARF_CLOCK_RATE / usual_copies(choice) : PERFS_CLOCK_RATE;
    double affordable = TD_OVERHEAD_AIM * 1e9 / fmax(choice->costs.sample, least_sample_cost);
    /* Just off a round number, at which it could keep step with the program's timers. */
    if (affordable < (double)rate)
        rate = MAX((uint64_t)affordable / 100 * 100, LEAST_CLOCK_RATE + 1) - 1;
    return rate == PERFS_CLOCK_RATE ? 0 : (unsigned)rate;
}
