#include "profile/load/tasks.h"

struct TdTasks {
    TdSymbols *symbols;
    GArray *all; /* of TdTask */
    TdIndex by_tid;
    GStringChunk *names;
    uint64_t guessed_waits;
};

TdTasks *td_tasks_new(TdSymbols *symbols) {
    TdTasks *tasks = g_new0(TdTasks, 1);
    tasks->symbols = symbols;
    tasks->all = g_array_new(FALSE, FALSE, sizeof(TdTask));
    tasks->names = g_string_chunk_new(1 << 10);
    return tasks;
}

void td_tasks_free(TdTasks *tasks) {
    g_array_unref(tasks->all);
    td_index_clear(&tasks->by_tid);
    g_string_chunk_free(tasks->names);
    g_free(tasks);
}

static TdTask *known_task(const TdTasks *tasks, int32_t tid) {
    uint32_t at = td_index_get(&tasks->by_tid, (uint32_t)tid);
    return at == TD_NONE ? NULL : &g_array_index(tasks->all, TdTask, at);
}

static const char *known_name(const TdTasks *tasks, int32_t tid) {
    const TdTask *task = known_task(tasks, tid);
    return task ? task->comm : NULL;
}

static TdTask *find_task(TdTasks *tasks, int32_t pid, int32_t tid) {
    TdTask *task = known_task(tasks, tid);
    if (!task) {
        TdTask fresh = {.tid = tid,
                        .number = tasks->all->len,
                        .comm = tid == 0 ? "swapper" : known_name(tasks, pid)};
        td_index_set(&tasks->by_tid, (uint32_t)tid, tasks->all->len);
        g_array_append_val(tasks->all, fresh);
        task = known_task(tasks, tid);
    }
    if (!task->space || task->pid != pid) {
        task->pid = pid;
        task->space = td_symbols_space(tasks->symbols, pid);
    }
    return task;
}

static bool waits(const TdTask *task) {
    return task->state == TD_TASK_BLOCKED || task->state == TD_TASK_PREEMPTED;
}

static void enter(TdTask *task, TdTaskState state, uint64_t time) {
    if (!task || time == TD_NO_TIME)
        return;
    if (time > task->since)
        task->time_in[task->state] += time - task->since;
    task->state = state;
    task->since = time;
}

static void follow_switch(TdTasks *tasks, const TdRecord *record) {
    const TdSample *sample = &record->sample;
    TdTaskState state = sample->prev_runnable ? TD_TASK_PREEMPTED : TD_TASK_BLOCKED;
    /* The tracepoint's own numbers are the host's, which differ inside a PID namespace. */
    enter(known_task(tasks, record->tid), sample->prev_exited ? TD_TASK_UNSEEN : state,
          record->time);
    if (sample->prev_tid == record->tid)
        enter(known_task(tasks, sample->next_tid), TD_TASK_RUNNING, record->time);
}

TdTask *td_tasks_sample(TdTasks *tasks, const TdRecord *sample) {
    TdTask *task = find_task(tasks, sample->pid, sample->tid);
    task->samples++;
    task->was_read |= sample->sample.n_readings > 0;
    if (waits(task) && task->tid > 0) {
        /* It came back unseen, at some time before this sample. */
        tasks->guessed_waits++;
        enter(task, TD_TASK_RUNNING, sample->time);
    }
    if (sample->sample.is_switch)
        follow_switch(tasks, sample);
    return task;
}

static void observe_switch(TdTasks *tasks, const TdRecord *record) {
    TdTask *task = find_task(tasks, record->pid, record->tid);
    if (!record->context_switch.out)
        enter(task, TD_TASK_RUNNING, record->time);
    else if (!waits(task))
        enter(task, record->context_switch.preempted ? TD_TASK_PREEMPTED : TD_TASK_BLOCKED,
              record->time);
}

static void observe_fork(TdTasks *tasks, const TdRecord *record) {
    const char *inherited = known_name(tasks, record->task.parent_tid);
    TdTask *task = find_task(tasks, record->pid, record->tid);
    if (record->task.synthesized)
        return;
    task->comm = inherited;
    task->forked = true;
    task->state = TD_TASK_UNSEEN;
    bool is_process = record->pid == record->tid && record->pid != record->task.parent_pid;
    if (is_process && record->pid != TD_KERNEL_PID)
        td_symbols_fork(tasks->symbols, record->task.parent_pid, record->pid);
}

void td_tasks_observe(TdTasks *tasks, const TdRecord *record) {
    switch (record->type) {
    case TD_RECORD_COMM:
        find_task(tasks, record->pid, record->tid)->comm =
            g_string_chunk_insert_const(tasks->names, record->comm.name);
        if (record->comm.exec && record->pid != TD_KERNEL_PID)
            td_symbols_exec(tasks->symbols, record->pid);
        break;
    case TD_RECORD_FORK:
        observe_fork(tasks, record);
        break;
    case TD_RECORD_EXIT:
        enter(known_task(tasks, record->tid), TD_TASK_UNSEEN, record->time);
        break;
    case TD_RECORD_SWITCH:
        observe_switch(tasks, record);
        break;
    default:
        break;
    }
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

void td_tasks_finish(const TdTasks *tasks, uint64_t origin, TdProfile *profile) {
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
