#include "bench/traces/pmu/sampler.h"

#include <math.h>

/* Where an event with a frequency starts. The kernel starts at 1, and is here within a tick. */
static const double FIRST_PERIOD = 100000;

/* One thread's laps, from a random instant on. */
typedef struct {
    const Plan *plan;
    const Thread *thread;
    int cpu;
    GRand *random;
    GArray *ticks; /* of Slots: the totals at the start of each, and at the end of the last */
    GArray *samples;
} Playback;

typedef struct {
    double period; /* the next to be armed */
    double armed, left;
    double last_sample;
    Slots counted;
    int task;
    double task_start;
} Counter;

static const Slots *tick_at(const Playback *playback, size_t tick) {
    return &g_array_index(playback->ticks, Slots, tick);
}

static double time_at(const Playback *playback, const Slots *slots) {
    return (weigh(&ALL_SLOTS, slots) - weigh(&ALL_SLOTS, tick_at(playback, 0))) / SLOTS_PER_NS;
}

static void find_ticks(Playback *playback) {
    double lap = weigh(&ALL_SLOTS, &playback->thread->lap);
    double start = g_rand_double(playback->random) * lap;
    double length = playback->plan->laps * lap;
    double step = playback->plan->tick * SLOTS_PER_NS;
    for (int tick = 0; (tick - 1) * step < length; tick++) {
        Cursor at = thread_seek(playback->thread, &ALL_SLOTS, start + fmin(tick * step, length));
        g_array_append_val(playback->ticks, at.now);
    }
}

/* As the kernel's perf_adjust_period(): an eighth of the way to what would give the frequency. */
static void adapt_period(Counter *counter, double count, double nanoseconds, double hertz) {
    double wanted = floor(count * 1e9 / (nanoseconds * hertz));
    counter->period = fmax(1, counter->period + trunc((wanted - counter->period + 7) / 8));
    if (counter->left > 8 * counter->period)
        counter->left = counter->armed = counter->period;
}

static double take_sample(Playback *playback, int event, const Counter *counter, size_t tick,
                          double total) {
    Cursor at = thread_seek(playback->thread, &playback->plan->events[event].weights, total);
    Sample sample = {.time = time_at(playback, &at.now),
                     .period = counter->armed,
                     .counted = counter->counted,
                     .event = event,
                     .cpu = playback->cpu,
                     .task = counter->task};
    double skid = playback->plan->skid * SLOTS_PER_CYCLE * (0.5 + g_rand_double(playback->random));
    if (skid > 0)
        thread_advance(playback->thread, &ALL_SLOTS, weigh(&ALL_SLOTS, &at.now) + skid, &at);
    sample.context = playback->thread->spans[at.span].context;
    add_slots(&sample.counted, 1, &at.now);
    add_slots(&sample.counted, -1, tick_at(playback, tick));
    sample.running = weigh(&ALL_SLOTS, &sample.counted) / SLOTS_PER_NS;
    sample.enabled = time_at(playback, &at.now) - counter->task_start;
    g_array_append_val(playback->samples, sample);
    return sample.time;
}

static void count_tick(Playback *playback, int event, Counter *counter, size_t tick) {
    const Event *counting = &playback->plan->events[event];
    double hertz = -counting->period;
    double start = weigh(&counting->weights, tick_at(playback, tick));
    double end = weigh(&counting->weights, tick_at(playback, tick + 1));
    double total = start;
    while (total + counter->left < end) {
        total += counter->left;
        double time = take_sample(playback, event, counter, tick, total);
        double gap = time - counter->last_sample;
        counter->last_sample = time;
        /* The driver arms the counter again before the period adapts. */
        counter->left = counter->armed = counter->period;
        if (hertz > 0 && gap > 0 && gap < 2 * playback->plan->tick)
            adapt_period(counter, counter->armed, gap, hertz);
    }
    counter->left -= end - total;
    add_slots(&counter->counted, 1, tick_at(playback, tick + 1));
    add_slots(&counter->counted, -1, tick_at(playback, tick));
    if (hertz > 0 && end - start >= 1)
        adapt_period(counter, end - start, playback->plan->tick, hertz);
}

static void play_event(Playback *playback, int event) {
    const Plan *plan = playback->plan;
    const Event *counting = &plan->events[event];
    double first = counting->period > 0 ? counting->period : FIRST_PERIOD;
    Counter counter = {0};
    for (int tick = 0; tick + 1 < (int)playback->ticks->len; tick++) {
        if (tick == 0 || (plan->task_ticks && tick % plan->task_ticks == 0))
            counter = (Counter){.period = first,
                                .armed = first,
                                .left = first,
                                .task = tick ? counter.task + 1 : 0,
                                .task_start = time_at(playback, tick_at(playback, tick))};
        if (counting->schedule >> tick % counting->turns & 1)
            count_tick(playback, event, &counter, tick);
    }
}

static int by_time(const void *left, const void *right) {
    const Sample *a = left;
    const Sample *b = right;
    return (a->time > b->time) - (a->time < b->time);
}

GArray *take_samples(const Trace *trace, const Plan *plan) {
    GArray *samples = g_array_new(FALSE, FALSE, sizeof(Sample));
    g_autoptr(GRand) random = g_rand_new_with_seed(plan->seed);
    for (int cpu = 0; cpu < (int)trace->n_threads; cpu++) {
        g_autoptr(GArray) ticks = g_array_new(FALSE, FALSE, sizeof(Slots));
        Playback playback = {plan, &trace->threads[cpu], cpu, random, ticks, samples};
        find_ticks(&playback);
        for (int event = 0; event < plan->n_events; event++)
            if (plan->events[event].period != 0)
                play_event(&playback, event);
    }
    g_array_sort(samples, by_time);
    return samples;
}
