#include "profile/load/tasks.h"

enum {
    LEAST_COMMAND_PART = 10 /* one sample in so many */
};

struct TdTasks {
    TdSymbols *symbols;
    const TdFilter *filter;
    TdQueue *queue;
    GArray *all; /* of TdTask */
    TdIndex by_tid;
    TdTask *last; /* the one found last, or NULL */
    uint64_t guessed_waits;
    uint64_t start, end; /* of the recording, as far as its samples and switches show */
};

TdTasks *td_tasks_new(TdSymbols *symbols, const TdFilter *filter, TdQueue *queue) {
    TdTasks *tasks = g_new0(TdTasks, 1);
    tasks->symbols = symbols;
    tasks->filter = filter;
    tasks->queue = queue;
    tasks->start = TD_NO_TIME;
    tasks->all = g_array_new(FALSE, FALSE, sizeof(TdTask));
    return tasks;
}

void td_tasks_free(TdTasks *tasks) {
    g_array_unref(tasks->all);
    td_index_clear(&tasks->by_tid);
    g_free(tasks);
}

static TdTask *known_task(const TdTasks *tasks, int32_t tid) {
    uint32_t at = td_index_get(&tasks->by_tid, (uint32_t)tid);
    return at == TD_NONE ? NULL : &g_array_index(tasks->all, TdTask, at);
}

const TdTask *td_tasks_find(const TdTasks *tasks, int32_t tid) {
    return known_task(tasks, tid);
}

static uint64_t samples_of_main(const TdTasks *tasks, const TdTask *task) {
    const TdTask *main = known_task(tasks, task->pid);
    return main ? main->samples : 0;
}

static const char *known_name(const TdTasks *tasks, int32_t tid) {
    const TdTask *task = known_task(tasks, tid);
    return task ? task->comm : NULL;
}

static void set_name(TdTask *task, const char *name) {
    task->comm_quark = g_quark_from_string(name);
    task->comm = g_quark_to_string(task->comm_quark);
}

static G_GNUC_NO_INLINE TdTask *look_up_task(TdTasks *tasks, int32_t pid, int32_t tid) {
    TdTask *task = known_task(tasks, tid);
    if (!task) {
        TdTask fresh = {.tid = tid, .number = tasks->all->len};
        set_name(&fresh, tid == 0 ? "swapper" : known_name(tasks, pid));
        td_index_set(&tasks->by_tid, (uint32_t)tid, tasks->all->len);
        g_array_append_val(tasks->all, fresh);
        task = known_task(tasks, tid);
    }
    if (!task->space || task->pid != pid) {
        task->pid = pid;
        task->space = td_symbols_space(tasks->symbols, pid);
    }
    return tasks->last = task;
}

static inline TdTask *find_task(TdTasks *tasks, int32_t pid, int32_t tid) {
    TdTask *last = tasks->last;
    return last && last->tid == tid && last->pid == pid ? last : look_up_task(tasks, pid, tid);
}

static bool waits(const TdTask *task) {
    return task->state == TD_TASK_BLOCKED || task->state == TD_TASK_PREEMPTED;
}

static void note_time(TdTasks *tasks, uint64_t time) {
    if (time == TD_NO_TIME)
        return;
    tasks->start = MIN(tasks->start, time);
    tasks->end = MAX(tasks->end, time);
}

/* What a task that is older than the recording did until its first switch. Nothing tells why it
 * waited, but a long wait is seldom for a CPU. */
static TdTaskState state_before(const TdTask *task, TdTaskState next) {
    return next == TD_TASK_RUNNING && task->samples == 0 ? TD_TASK_BLOCKED : TD_TASK_RUNNING;
}

void td_send_sleep(TdQueue *queue, const TdTask *task, uint64_t nanoseconds) {
    TdSleepMessage *sleep = td_queue_add(queue, TD_MESSAGE_SLEEP, sizeof *sleep);
    sleep->task = task->number;
    sleep->nanoseconds = nanoseconds;
}

static void enter(const TdTasks *tasks, TdTask *task, TdTaskState state, uint64_t time) {
    if (!task || task->exited || time == TD_NO_TIME)
        return;
    if (task->since == 0) {
        task->state = state_before(task, state);
        task->since = tasks->start;
    }
    uint64_t spent = time > task->since ? td_filter_time_kept(tasks->filter, task->since, time) : 0;
    task->time_in[task->state] += spent;
    if (task->sleeps_at_sample && task->state == TD_TASK_BLOCKED && task->tid > 0)
        td_send_sleep(tasks->queue, task, spent);
    task->sleeps_at_sample &= !waits(task);
    task->state = state;
    task->since = time;
}

static void follow_switch(TdTasks *tasks, const TdRecord *record) {
    const TdSample *sample = &record->sample;
    TdTaskState state = sample->prev_runnable ? TD_TASK_PREEMPTED : TD_TASK_BLOCKED;
    /* The tracepoint's own numbers are the host's, which differ inside a PID namespace. */
    enter(tasks, known_task(tasks, record->tid), sample->prev_exited ? TD_TASK_UNSEEN : state,
          record->time);
    if (sample->prev_tid == record->tid)
        enter(tasks, known_task(tasks, sample->next_tid), TD_TASK_RUNNING, record->time);
}

TdTask *td_tasks_sample(TdTasks *tasks, const TdRecord *sample) {
    TdTask *task = find_task(tasks, sample->pid, sample->tid);
    note_time(tasks, sample->time);
    task->samples++;
    task->was_read |= sample->sample.n_readings > 0;
    if (waits(task) && task->tid > 0 && sample->time != TD_NO_TIME) {
        /* It came back unseen, at some time before this sample. */
        tasks->guessed_waits++;
        enter(tasks, task, TD_TASK_RUNNING, sample->time);
    }
    if (sample->sample.is_switch)
        follow_switch(tasks, sample);
    return task;
}

static void observe_switch(TdTasks *tasks, const TdRecord *record) {
    TdTask *task = find_task(tasks, record->pid, record->tid);
    note_time(tasks, record->time);
    if (!record->context_switch.out)
        enter(tasks, task, TD_TASK_RUNNING, record->time);
    else if (!waits(task))
        enter(tasks, task, record->context_switch.preempted ? TD_TASK_PREEMPTED : TD_TASK_BLOCKED,
              record->time);
}

static void observe_fork(TdTasks *tasks, const TdRecord *record) {
    const TdTask *parent = known_task(tasks, record->task.parent_tid);
    const char *inherited = parent ? parent->comm : NULL;
    bool of_command = parent && parent->of_command;
    TdTask *task = find_task(tasks, record->pid, record->tid);
    if (record->task.synthesized)
        return;
    set_name(task, inherited);
    task->forked = true;
    task->exited = false;
    task->of_command = of_command;
    task->state = TD_TASK_UNSEEN;
    task->since = record->time;
    task->born = record->time == TD_NO_TIME ? 0 : record->time;
    task->main_samples = samples_of_main(tasks, task);
    bool is_process = record->pid == record->tid && record->pid != record->task.parent_pid;
    if (is_process && record->pid != TD_KERNEL_PID)
        td_symbols_fork(tasks->symbols, record->task.parent_pid, record->pid);
}

static void observe_name(TdTasks *tasks, const TdRecord *record) {
    TdTask *task = find_task(tasks, record->pid, record->tid);
    set_name(task, record->comm.name);
    task->of_command |= g_str_equal(task->comm, "perf-exec");
    if (record->comm.exec && !task->born && !task->samples && record->time != TD_NO_TIME)
        task->born = record->time;
    /* A thread that calls exec takes the number of the main thread, which has exited. */
    task->exited &= !record->comm.exec;
    if (record->comm.exec && record->pid != TD_KERNEL_PID)
        td_symbols_exec(tasks->symbols, record->pid);
}

static void end_life(const TdTasks *tasks, TdTask *task, uint64_t time) {
    if (!task || task->exited)
        return;
    enter(tasks, task, TD_TASK_UNSEEN, time);
    task->ended = time == TD_NO_TIME ? tasks->end : time;
    task->main_samples = samples_of_main(tasks, task) - task->main_samples;
}

/* Its last switch comes later, and begins no wait. */
static void observe_exit(TdTasks *tasks, const TdRecord *record) {
    TdTask *task = known_task(tasks, record->tid);
    note_time(tasks, record->time);
    end_life(tasks, task, record->time);
    if (task)
        task->exited = true;
}

void td_tasks_observe(TdTasks *tasks, const TdRecord *record) {
    switch (record->type) {
    case TD_RECORD_COMM:
        observe_name(tasks, record);
        break;
    case TD_RECORD_FORK:
        observe_fork(tasks, record);
        break;
    case TD_RECORD_EXIT:
        observe_exit(tasks, record);
        break;
    case TD_RECORD_SWITCH:
        observe_switch(tasks, record);
        break;
    default:
        break;
    }
}

void td_tasks_end(TdTasks *tasks) {
    for (size_t i = 0; i < tasks->all->len; i++)
        end_life(tasks, &g_array_index(tasks->all, TdTask, i), tasks->end);
}

bool td_task_is_of_run(const TdTask *task, const TdProfile *profile) {
    if (td_filters_choose_tasks(&profile->filters))
        return task->kept_samples > 0;
    return !profile->machine.system_wide || (profile->program && task->of_command);
}

uint64_t td_tasks_elapsed(const TdTasks *tasks, const TdProfile *profile) {
    uint64_t start = TD_NO_TIME, end = 0;
    for (size_t i = 0; i < tasks->all->len; i++) {
        const TdTask *task = &g_array_index(tasks->all, TdTask, i);
        if (td_task_is_of_run(task, profile)) {
            start = MIN(start, task->born ? task->born : tasks->start);
            end = MAX(end, task->ended);
        }
    }
    return start < end ? td_filter_time_kept(tasks->filter, start, end) : 0;
}

static uint64_t count_missed(const TdTasks *tasks, bool by_groups) {
    uint64_t count = 0;
    for (size_t i = 0; i < tasks->all->len; i++) {
        const TdTask *task = &g_array_index(tasks->all, TdTask, i);
        count += task->forked && !(by_groups ? task->was_read : task->samples > 0);
    }
    return count;
}

uint64_t td_tasks_never_sampled(const TdTasks *tasks) {
    return count_missed(tasks, false);
}

uint64_t td_tasks_never_read(const TdTasks *tasks) {
    return count_missed(tasks, true);
}

const char *td_tasks_busiest(const TdTasks *tasks) {
    const TdTask *busiest = NULL;
    for (size_t i = 0; i < tasks->all->len; i++) {
        const TdTask *task = &g_array_index(tasks->all, TdTask, i);
        if (!busiest || task->samples > busiest->samples)
            busiest = task;
    }
    return busiest ? known_name(tasks, busiest->pid) : NULL;
}

bool td_tasks_command_is_minor(const TdTasks *tasks) {
    bool known = false;
    uint64_t own = 0;
    uint64_t all = 0;
    for (size_t i = 0; i < tasks->all->len; i++) {
        const TdTask *task = &g_array_index(tasks->all, TdTask, i);
        known |= task->of_command;
        own += task->of_command ? task->samples : 0;
        all += task->tid ? task->samples : 0;
    }
    return known && own * LEAST_COMMAND_PART < all;
}

void td_tasks_finish(TdTasks *tasks, uint64_t origin, TdProfile *profile) {
    for (size_t i = 0; i < tasks->all->len; i++) {
        const TdTask *task = &g_array_index(tasks->all, TdTask, i);
        const uint64_t *time_in = task->time_in;
        if (!task->kept_samples || task->tid <= 0 ||
            time_in[TD_TASK_BLOCKED] + time_in[TD_TASK_PREEMPTED] == 0)
            continue;
        TdThreadTimes times = {
            td_labels_intern(profile->labels,
                             &(TdLabel){.origin = TD_UNNAMED_TASK, .number = task->tid}),
            time_in[TD_TASK_RUNNING], time_in[TD_TASK_BLOCKED], time_in[TD_TASK_PREEMPTED]};
        g_array_append_val(profile->thread_times, times);
    }
    for (uint32_t i = 0; i < td_labels_count(profile->labels); i++) {
        const TdLabel *label = td_labels_get(profile->labels, i);
        if (label->origin == TD_UNNAMED_TASK)
            td_labels_name_task(profile->labels, i, known_name(tasks, label->number), origin);
    }
    profile->health[TD_HEALTH_GUESSED_WAITS] = tasks->guessed_waits;
}
