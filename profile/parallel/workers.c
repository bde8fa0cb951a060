#include "profile/parallel/workers.h"

#include "profile/parallel/row_balances.h"

enum {
    LEAST_PART = 20, /* less than a part in so many of the time is no sign of work */
    FEWEST_SAMPLES = 3,
};

typedef struct {
    const TdTask *task;
    uint32_t label;
    uint64_t time[TD_N_ACTIVITIES], whole;
    uint64_t samples;
    uint64_t hottest_samples; /* in the function that does most of the recording's work */
    uint32_t candidate;
} Thread;

/* Threads that follow each other in time, and may together be a worker. */
typedef struct {
    TdWorker sums;
    const Thread *busiest;
    uint64_t free_from;
    uint64_t hottest_samples;
    uint64_t all_samples, main_samples; /* its own, and its main thread's meanwhile */
    bool is_rank, works;
} Candidate;

static uint32_t first_level_key(const TdTally *tally, uint32_t key) {
    return td_tally_parent(tally, key) == TD_TALLY_ROOT ? key : td_tally_parent(tally, key);
}

static TdActivity activity_of(const TdProfile *profile, const TdTally *waits, uint32_t key) {
    return td_label_activity(
        td_labels_get(profile->labels, td_tally_label(waits, first_level_key(waits, key))));
}

/* The label of the program's function with the most useful time, or TD_NONE. Helpers run the
 * system's code too, so that tells nothing. */
static uint32_t find_hottest(const TdTiming *timing, const TdRules *rules) {
    const TdProfile *profile = timing->profile;
    TdTally *rows = td_profile_rows(profile, TD_BY_FUNCTION);
    TdTally *waits = td_profile_tally(profile, td_waits_shape(TD_BY_FUNCTION));
    g_autofree bool *has_waits = g_new0(bool, td_labels_count(profile->labels));
    for (uint32_t key = 1; key < td_tally_n_keys(waits); key++)
        has_waits[td_tally_label(waits, key)] = true;
    uint32_t hottest = TD_NONE;
    uint64_t most = 0;
    for (uint32_t key = 1; key < td_tally_n_keys(rows); key++) {
        uint32_t label = td_tally_label(rows, key);
        uint64_t time = td_time_spent(timing, rows, key, TD_USEFUL).nanoseconds;
        if (time > most && !has_waits[label] &&
            td_binary_role(rules, td_labels_get(profile->labels, label)->dso) == TD_ROLE_USEFUL) {
            most = time;
            hottest = label;
        }
    }
    return hottest;
}

static GArray *list_threads(const TdTiming *timing, const TdTasks *tasks, uint32_t hottest) {
    const TdProfile *profile = timing->profile;
    TdTally *tally = td_profile_tally(profile, td_threads_shape(TD_BY_FUNCTION));
    TdTally *waits = td_profile_tally(profile, td_waits_shape(TD_BY_THREAD));
    GArray *threads = g_array_new(FALSE, FALSE, sizeof(Thread));
    g_autofree uint32_t *index_of = g_new0(uint32_t, td_labels_count(profile->labels));
    for (uint32_t key = 1; key < td_tally_n_keys(tally); key++) {
        uint32_t own = first_level_key(tally, key), label = td_tally_label(tally, own);
        if (own != key && td_tally_label(tally, key) != hottest)
            continue;
        TdTimeSpent spent = td_time_spent(timing, tally, key, TD_USEFUL);
        if (own != key) {
            g_array_index(threads, Thread, index_of[label]).hottest_samples = spent.samples;
            continue;
        }
        index_of[label] = threads->len;
        Thread thread = {td_tasks_find(tasks, td_labels_get(profile->labels, label)->number),
                         label,
                         {spent.nanoseconds},
                         spent.nanoseconds,
                         spent.samples,
                         0,
                         TD_NONE};
        g_array_append_val(threads, thread);
    }
    for (uint32_t key = 1; key < td_tally_n_keys(waits); key++) {
        if (first_level_key(waits, key) == key)
            continue;
        Thread *thread = &g_array_index(threads, Thread, index_of[td_tally_label(waits, key)]);
        TdActivity activity = activity_of(profile, waits, key);
        uint64_t as_work = td_time_spent(timing, waits, key, TD_USEFUL).nanoseconds;
        thread->time[TD_USEFUL] -= MIN(thread->time[TD_USEFUL], as_work);
        thread->time[activity] = td_time_spent(timing, waits, key, activity).nanoseconds;
    }
    return threads;
}

static int by_birth(const void *left, const void *right) {
    const TdTask *a = ((const Thread *)left)->task, *b = ((const Thread *)right)->task;
    return a->born != b->born ? TD_COMPARE(a->born, b->born) : TD_COMPARE(a->number, b->number);
}

static void join_candidate(GArray *candidates, Thread *thread) {
    const TdTask *task = thread->task;
    thread->candidate = 0;
    while (thread->candidate < candidates->len &&
           g_array_index(candidates, Candidate, thread->candidate).free_from > task->born)
        thread->candidate++;
    g_array_set_size(candidates, MAX(candidates->len, thread->candidate + 1));
    Candidate *candidate = &g_array_index(candidates, Candidate, thread->candidate);
    candidate->free_from = task->exited ? task->ended : TD_NO_TIME;
    for (TdActivity activity = 0; activity < TD_N_ACTIVITIES; activity++)
        candidate->sums.time[activity] += thread->time[activity];
    candidate->sums.samples += thread->samples;
    candidate->hottest_samples += thread->hottest_samples;
    candidate->all_samples += task->samples;
    candidate->main_samples += task->main_samples;
    candidate->is_rank |= task->pid == task->tid && thread->time[TD_IN_MPI] > 0;
    if (!candidate->busiest || thread->whole > candidate->busiest->whole)
        candidate->busiest = thread;
}

static bool is_main(const Candidate *candidate) {
    return candidate->busiest->task->pid == candidate->busiest->task->tid;
}

/* A main thread that sleeps while its workers live is none itself. What it does before and after
 * is time in which they are idle. */
static bool only_starts_others(const GArray *candidates, const Candidate *main) {
    bool has_workers = false;
    for (size_t i = 0; i < candidates->len; i++) {
        const Candidate *other = &g_array_index(candidates, Candidate, i);
        if (other == main || !other->works || other->busiest->task->pid != main->busiest->task->pid)
            continue;
        if (other->main_samples * LEAST_PART >= other->all_samples ||
            other->sums.time[TD_IN_OPENMP])
            return false;
        has_workers = true;
    }
    return has_workers && main->hottest_samples < FEWEST_SAMPLES;
}

static void choose_workers(GArray *candidates, uint64_t elapsed) {
    Candidate *all = (Candidate *)candidates->data;
    uint64_t most_useful = 0;
    for (size_t i = 0; i < candidates->len; i++)
        most_useful = MAX(most_useful, all[i].sums.time[TD_USEFUL]);
    bool has_rank = false;
    for (size_t i = 0; i < candidates->len; i++)
        has_rank |= all[i].is_rank;
    /* A rank may have no work at all, and its helpers would then seem to have much. */
    uint64_t yardstick = has_rank ? MAX(elapsed, most_useful) : most_useful;
    for (size_t i = 0; i < candidates->len; i++)
        all[i].works = all[i].is_rank || all[i].sums.time[TD_IN_OPENMP] > 0 ||
                       all[i].hottest_samples >= FEWEST_SAMPLES ||
                       all[i].sums.time[TD_USEFUL] > yardstick / LEAST_PART;
    for (size_t i = 0; i < candidates->len; i++)
        if (all[i].works && is_main(&all[i]) && only_starts_others(candidates, &all[i]))
            all[i].works = false;
}

/* In a build or a script, processes come and go, and none is part of one computation. */
static bool is_one_computation(const GArray *threads, const GArray *candidates) {
    uint64_t lasting = 0, all = 0;
    for (size_t i = 0; i < threads->len; i++) {
        const Thread *thread = &g_array_index(threads, Thread, i);
        const Candidate *candidate = thread->candidate == TD_NONE
                                         ? NULL
                                         : &g_array_index(candidates, Candidate, thread->candidate);
        if (candidate && candidate->works) {
            all += thread->whole;
            lasting += thread->task->pid == candidate->busiest->task->pid ? thread->whole : 0;
        }
    }
    return lasting > all / 2;
}

static void add_workers(const TdTiming *timing, const GArray *threads, GArray *candidates) {
    TdProfile *profile = timing->profile;
    g_autofree uint32_t *worker_at = g_new(uint32_t, candidates->len + 1);
    for (size_t i = 0; i < candidates->len; i++) {
        Candidate *candidate = &g_array_index(candidates, Candidate, i);
        worker_at[i] = candidate->works ? profile->workers->len : TD_NONE;
        candidate->sums.label = candidate->busiest->label;
        candidate->sums.process = candidate->busiest->task->pid;
        if (candidate->works)
            g_array_append_val(profile->workers, candidate->sums);
    }
    TdIndex worker_of = {0};
    for (size_t i = 0; i < threads->len; i++) {
        const Thread *thread = &g_array_index(threads, Thread, i);
        if (thread->candidate != TD_NONE && worker_at[thread->candidate] != TD_NONE)
            td_index_set(&worker_of, thread->label, worker_at[thread->candidate]);
    }
    td_find_row_balances(timing, &worker_of);
    td_index_clear(&worker_of);
}

/* The command was only a launcher, such as mpirun. */
static void name_program_after_workers(TdProfile *profile, const TdTasks *tasks) {
    const TdTask *main = td_tasks_find(tasks, g_array_index(profile->workers, TdWorker, 0).process);
    if (main && main->comm) {
        g_free(profile->program);
        profile->program = g_strdup(main->comm);
    }
}

void td_find_workers(TdProfile *profile, const TdTasks *tasks, const TdRules *rules,
                     const TdTickLengths *lengths) {
    g_auto(TdTiming) timing;
    td_timing_init(&timing, profile, lengths);
    TdSource *source = &g_array_index(profile->sources, TdSource, 0);
    g_autoptr(GArray) threads = list_threads(&timing, tasks, find_hottest(&timing, rules));
    g_autoptr(GArray) candidates = g_array_new(FALSE, TRUE, sizeof(Candidate));
    g_array_sort(threads, by_birth);
    for (size_t i = 0; i < threads->len; i++) {
        Thread *thread = &g_array_index(threads, Thread, i);
        for (TdActivity activity = 0; activity < TD_N_ACTIVITIES; activity++)
            source->cpu_time[activity] += thread->time[activity];
        if (thread->whole && thread->task->tid > 0 && td_task_is_of_run(thread->task, profile) &&
            !td_rules_name_helper(rules, thread->task->comm))
            join_candidate(candidates, thread);
    }
    choose_workers(candidates, source->elapsed);
    if (is_one_computation(threads, candidates))
        add_workers(&timing, threads, candidates);
    if (profile->workers->len && td_rules_name_helper(rules, profile->program))
        name_program_after_workers(profile, tasks);
    /* Such filters leave out most of what the workers did. */
    if (td_filters_choose_code(&profile->filters) || profile->filters.lists[TD_FILTER_CPUS])
        td_profile_drop_workers(profile);
    for (TdDimension by = 0; by < TD_N_DIMENSIONS; by++)
        if (td_has_balances(by))
            td_profile_drop_tally(profile, td_threads_shape(by));
}
