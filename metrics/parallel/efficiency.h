/* How well a run uses its workers, by the metrics of the POP Centre of Excellence.
 * docs/parallel.md gives their definitions and sources. */
#pragma once

#include "profile/profile.h"

/* Parallel efficiency, and the two factors that it is the product of. In percent. */
typedef struct {
    double parallel, load_balance, communication;
} TdEfficiency;

/* Why efficiencies are missing, or lower than the program deserves. */
typedef enum {
    TD_CAVEAT_NONE,
    TD_CAVEAT_USER_ONLY,      /* time in the kernel went unsampled */
    TD_CAVEAT_OVERSUBSCRIBED, /* there are more workers than CPUs */
    TD_CAVEAT_TIME_MISSING,   /* samples were lost or never taken, so there are no efficiencies */
    TD_CAVEAT_FEW_SAMPLES,    /* likewise */
} TdEfficiencyCaveat;

/* Times are in seconds, and what is unknown is NAN. */
typedef struct {
    double elapsed;
    double busy_cpus;                   /* on average, waiting included */
    double activities[TD_N_ACTIVITIES]; /* percent of the sampled time */

    size_t workers; /* 0 if the recording is not of one computation, or does not tell */
    size_t processes;
    double mean[TD_N_ACTIVITIES]; /* of a worker's time */
    double least_useful, most_useful;
    double sample_length;
    TdEfficiency whole;
    double margin;            /* that sampling gives the efficiencies, in points */
    TdEfficiency mpi, thread; /* the factors of the whole, where ranks have threads */
    TdEfficiencyCaveat caveat;
} TdParallel;

static inline bool td_is_parallel(const TdParallel *parallel) {
    return parallel->workers > 1;
}

/* The likely reach of sampling noise around one of the whole's efficiencies, within 0 to 100. */
void td_efficiency_bounds(const TdParallel *parallel, double efficiency, double *low, double *high);

/* Parts of the workers' time, beside the activities. */
enum {
    TD_SCALING_EXTRA_WORK = TD_N_ACTIVITIES, /* useful, and more than the first run needed */
    TD_SCALING_OFF_CPU,
    TD_N_SCALING_PARTS,
};

/* In percent of the workers times the elapsed time. None of it is extra work. */
void td_share_out_time(const TdParallel *parallel, double parts[TD_N_SCALING_PARTS]);

/* Merged recordings are the ranks of a job if they use MPI, are named so, or `merges_are_jobs`.
 * Else they are repeats. `covered` is false if the counters were away for part of the run. */
TdParallel td_measure_parallel(const TdProfile *profile, bool merges_are_jobs, bool covered);

/* Of repeats of one run. It has no workers unless all have equally many. */
TdParallel td_parallel_mean(const TdParallel *repeats, size_t n_repeats);
