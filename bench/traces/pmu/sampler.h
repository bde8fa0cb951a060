/* A virtual PMU and the kernel's side of sampling. Each thread has a CPU to itself. replay.py
 * declares the same structures. */
#pragma once

#include "bench/traces/pmu/trace.h"

#include <stdint.h>

#define SLOTS_PER_NS (3.0 * SLOTS_PER_CYCLE)

typedef struct {
    Slots weights;
    double period;       /* 0 if it does not sample; negative for a frequency in Hz */
    int leader, members; /* of its `:S` group; no members otherwise */
    int turns, schedule; /* it counts in tick t if bit t % turns of the schedule is set */
    int eight_bits;      /* it is read from Intel's metrics register */
} Event;

typedef struct {
    const Event *events;
    int n_events;
    int laps;
    double tick;    /* in nanoseconds */
    int task_ticks; /* after so many, a new task with new counters takes over; or 0 */
    int seed;

    double skid;      /* in cycles; it varies by half either way */
    uint64_t address; /* of function 0, which the others follow */
    int function_size;
    int with_stacks, with_running_time;
} Plan;

typedef struct {
    double time;    /* in nanoseconds, as are the next two */
    double enabled; /* since its task began */
    double running;
    double period;
    Slots counted; /* by its group, since its task began */
    int event, cpu, task;
    unsigned context;
} Sample;

/* An array of Sample, in order of time. The overflows depend on the seed, and not on the skid. */
GArray *take_samples(const Trace *trace, const Plan *plan);

/* Appends the samples to a perf.data stream whose header fixtures/perfdata.py wrote. */
gboolean append_samples(const Trace *trace, const Plan *plan, const char *path);
