#include "metrics/parallel/efficiency.h"

#include "metrics/estimate/estimate.h"
#include "metrics/rank_names.h"
#include "profile/gaps.h"
#include "profile/store/order.h"

#include <math.h>

static const TdEfficiency NO_EFFICIENCY = {NAN, NAN, NAN};

/* Recordings that ran together. */
typedef struct {
    const TdProfile *profile;
    const TdSource *const *sources;
    size_t n_sources;
    GPtrArray *workers; /* of TdWorker, with those of a process together */
} Job;

static const TdLabel *thread_of(const TdProfile *profile, const TdWorker *worker) {
    return td_labels_get(profile->labels, worker->label);
}

static bool same_recording(const TdProfile *profile, const TdWorker *a, const TdWorker *b) {
    return thread_of(profile, a)->origin == thread_of(profile, b)->origin;
}

static int by_process(const void *left, const void *right, void *profile) {
    const TdWorker *a = *(TdWorker *const *)left, *b = *(TdWorker *const *)right;
    const TdLabel *x = thread_of(profile, a), *y = thread_of(profile, b);
    return x->origin != y->origin     ? TD_COMPARE(x->origin, y->origin)
           : a->process != b->process ? TD_COMPARE(a->process, b->process)
                                      : TD_COMPARE(x->number, y->number);
}

/* None, unless every recording with samples has some. */
static GPtrArray *list_workers(const Job *job) {
    GPtrArray *workers = g_ptr_array_new();
    TdIndex found = {0};
    for (size_t i = 0; i < job->n_sources; i++)
        td_index_set(&found, job->sources[i]->identity, false);
    for (size_t i = 0; i < job->profile->workers->len; i++) {
        TdWorker *worker = &g_array_index(job->profile->workers, TdWorker, i);
        if (td_index_get(&found, thread_of(job->profile, worker)->origin) == TD_NONE)
            continue;
        td_index_set(&found, thread_of(job->profile, worker)->origin, true);
        g_ptr_array_add(workers, worker);
    }
    for (size_t i = 0; i < job->n_sources; i++)
        if (job->sources[i]->samples && !td_index_get(&found, job->sources[i]->identity))
            g_ptr_array_set_size(workers, 0);
    td_index_clear(&found);
    g_ptr_array_sort_with_data(workers, by_process, (void *)job->profile);
    return workers;
}

/* perf stat has no samples, but may have counted a clock. */
static double counted_time(const TdProfile *profile, const TdSource *source) {
    for (size_t event = 0; td_profile_is_counting(profile) && event < profile->n_events; event++)
        if (g_str_has_prefix(profile->events[event].name, "task-clock") && source->totals[event])
            return (double)source->totals[event];
    return 0;
}

static void measure_recordings(const Job *job, TdParallel *parallel) {
    double times[TD_N_ACTIVITIES] = {0}, sampled = 0, counted = 0;
    uint64_t elapsed = 0;
    for (size_t i = 0; i < job->n_sources; i++) {
        const TdSource *source = job->sources[i];
        elapsed = MAX(elapsed, source->elapsed ? source->elapsed : source->duration);
        counted += counted_time(job->profile, source);
        for (TdActivity activity = 0; activity < TD_N_ACTIVITIES; activity++) {
            times[activity] += (double)source->cpu_time[activity];
            sampled += (double)source->cpu_time[activity];
        }
    }
    parallel->elapsed = elapsed ? 1e-9 * (double)elapsed : NAN;
    parallel->busy_cpus =
        sampled + counted > 0 ? 1e-9 * (sampled + counted) / parallel->elapsed : NAN;
    for (TdActivity activity = 0; activity < TD_N_ACTIVITIES; activity++)
        parallel->activities[activity] = 100 * times[activity] / sampled;
}

/* The last sample may stand for time before the first, so the most can exceed what elapsed. */
static TdEfficiency efficiency_of(double mean, double most, double elapsed) {
    double balance = mean / most, communication = MIN(most / elapsed, 1);
    return (TdEfficiency){100 * balance * communication, 100 * balance, 100 * communication};
}

static void measure_workers(const Job *job, TdParallel *parallel) {
    double samples = 0, sampled = 0;
    parallel->least_useful = INFINITY;
    for (size_t i = 0; i < job->workers->len; i++) {
        const TdWorker *worker = job->workers->pdata[i];
        for (TdActivity activity = 0; activity < TD_N_ACTIVITIES; activity++) {
            parallel->mean[activity] += 1e-9 * (double)worker->time[activity] / job->workers->len;
            sampled += 1e-9 * (double)worker->time[activity];
        }
        double useful = 1e-9 * (double)worker->time[TD_USEFUL];
        parallel->least_useful = fmin(parallel->least_useful, useful);
        parallel->most_useful = fmax(parallel->most_useful, useful);
        samples += (double)worker->samples;
    }
    parallel->sample_length = sampled / samples;
    parallel->whole =
        efficiency_of(parallel->mean[TD_USEFUL], parallel->most_useful, parallel->elapsed);

    /* At worst each sample finds a worker busy by chance. The greatest of many such counts is too
     * high by about the root of twice their number's logarithm, in standard deviations. */
    double busy = parallel->whole.parallel / 100;
    double deviation = sqrt(1 + parallel->mean[TD_USEFUL] / parallel->sample_length * (1 - busy));
    parallel->margin = 100 * fmax(2, sqrt(2 * log(job->workers->len))) * deviation *
                       parallel->sample_length / parallel->most_useful;
}

/* To MPI, all that a rank does outside it is useful. The threads' factors are what remains. */
static void measure_processes(const Job *job, TdParallel *parallel) {
    double sum = 0, most = 0;
    size_t fullest = 0;
    const TdWorker *const *all = (const TdWorker *const *)job->workers->pdata;
    for (size_t first = 0, end = 0, recording = 0; first < job->workers->len; first = end) {
        uint64_t in_mpi = 0;
        for (; end < job->workers->len && all[end]->process == all[first]->process &&
               same_recording(job->profile, all[first], all[end]);
             end++)
            in_mpi = MAX(in_mpi, all[end]->time[TD_IN_MPI]);
        recording = same_recording(job->profile, all[recording], all[first]) ? recording : first;
        fullest = MAX(fullest, end - recording);
        double outside = fmax(parallel->elapsed - 1e-9 * (double)in_mpi, 0);
        sum += outside * (double)(end - first);
        most = fmax(most, outside);
        parallel->processes++;
    }
    if (job->profile->machine.cpus && fullest > job->profile->machine.cpus)
        parallel->caveat = TD_CAVEAT_OVERSUBSCRIBED;
    if (parallel->processes < 2 || parallel->processes == parallel->workers ||
        parallel->mean[TD_IN_MPI] == 0)
        return;
    TdEfficiency whole = parallel->whole;
    TdEfficiency mpi = parallel->mpi =
        efficiency_of(sum / (double)parallel->workers, most, parallel->elapsed);
    parallel->thread = (TdEfficiency){100 * whole.parallel / mpi.parallel,
                                      100 * whole.load_balance / mpi.load_balance,
                                      100 * whole.communication / mpi.communication};
}

static TdParallel measure_job(const TdProfile *profile, void *const *sources, size_t n_sources,
                              bool covered) {
    Job job = {profile, (const TdSource *const *)sources, n_sources, NULL};
    g_autoptr(GPtrArray) workers = job.workers = list_workers(&job);
    TdParallel parallel = {
        .whole = NO_EFFICIENCY, .mpi = NO_EFFICIENCY, .thread = NO_EFFICIENCY, .margin = NAN};
    measure_recordings(&job, &parallel);
    if (workers->len == 0 || isnan(parallel.elapsed))
        return parallel;
    parallel.workers = workers->len;
    parallel.caveat = profile->events->exclude_kernel ? TD_CAVEAT_USER_ONLY : TD_CAVEAT_NONE;
    measure_workers(&job, &parallel);
    measure_processes(&job, &parallel);
    if (!covered || profile->health[TD_HEALTH_TASKS_MISSED] || td_misses_samples(profile, 0))
        parallel.caveat = TD_CAVEAT_TIME_MISSING;
    else if (!(parallel.most_useful >= TD_FEWEST_SAMPLES * parallel.sample_length))
        parallel.caveat = TD_CAVEAT_FEW_SAMPLES;
    if (parallel.caveat >= TD_CAVEAT_TIME_MISSING) {
        parallel.whole = parallel.mpi = parallel.thread = NO_EFFICIENCY;
        parallel.margin = NAN;
    }
    return parallel;
}

TdParallel td_measure_parallel(const TdProfile *profile, bool merges_are_jobs, bool covered) {
    g_autoptr(GPtrArray) sources = td_sorted_sources(profile);
    bool uses_mpi = false;
    for (size_t i = 0; i < sources->len; i++)
        uses_mpi |= ((const TdSource *)sources->pdata[i])->cpu_time[TD_IN_MPI] > 0;
    if (merges_are_jobs || uses_mpi || td_is_one_job(profile))
        return measure_job(profile, sources->pdata, sources->len, covered);
    g_autofree TdParallel *repeats = g_new(TdParallel, sources->len);
    for (size_t i = 0; i < sources->len; i++)
        repeats[i] = measure_job(profile, sources->pdata + i, 1, covered);
    return td_parallel_mean(repeats, sources->len);
}

static void add_efficiency(TdEfficiency *sum, TdEfficiency one, double weight) {
    sum->parallel += weight * one.parallel;
    sum->load_balance += weight * one.load_balance;
    sum->communication += weight * one.communication;
}

TdParallel td_parallel_mean(const TdParallel *repeats, size_t n_repeats) {
    TdParallel mean = {.workers = repeats->workers, .processes = repeats->processes};
    double weight = 1 / (double)n_repeats;
    for (const TdParallel *one = repeats; one < repeats + n_repeats; one++) {
        mean.workers = one->workers == mean.workers ? mean.workers : 0;
        mean.caveat = MAX(mean.caveat, one->caveat);
        mean.elapsed += weight * one->elapsed;
        mean.busy_cpus += weight * one->busy_cpus;
        for (TdActivity activity = 0; activity < TD_N_ACTIVITIES; activity++) {
            mean.activities[activity] += weight * one->activities[activity];
            mean.mean[activity] += weight * one->mean[activity];
        }
        mean.least_useful += weight * one->least_useful;
        mean.most_useful += weight * one->most_useful;
        mean.sample_length += weight * one->sample_length;
        mean.margin += weight * one->margin;
        add_efficiency(&mean.whole, one->whole, weight);
        add_efficiency(&mean.mpi, one->mpi, weight);
        add_efficiency(&mean.thread, one->thread, weight);
    }
    return mean;
}

void td_efficiency_bounds(const TdParallel *parallel, double efficiency, double *low,
                          double *high) {
    *low = CLAMP(efficiency - parallel->margin, 0, 100);
    *high = CLAMP(efficiency + parallel->margin, 0, 100);
}

void td_share_out_time(const TdParallel *parallel, double parts[TD_N_SCALING_PARTS]) {
    double running = 0;
    for (TdActivity activity = 0; activity < TD_N_ACTIVITIES; activity++)
        running += parallel->mean[activity];
    double whole = fmax(running, parallel->elapsed);
    for (TdActivity activity = 0; activity < TD_N_ACTIVITIES; activity++)
        parts[activity] = 100 * parallel->mean[activity] / whole;
    parts[TD_SCALING_EXTRA_WORK] = 0;
    parts[TD_SCALING_OFF_CPU] = 100 * (1 - running / whole);
}
