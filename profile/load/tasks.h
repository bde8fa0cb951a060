/* Threads through time: their names, their address spaces, and how long they waited. */
#pragma once

#include "profile/load/filter.h"
#include "profile/load/queue.h"
#include "reader/record.h"

typedef struct TdTasks TdTasks;

typedef enum {
    TD_TASK_UNSEEN, /* no switch has told yet, or it has exited */
    TD_TASK_RUNNING,
    TD_TASK_BLOCKED,
    TD_TASK_PREEMPTED,
    TD_N_TASK_STATES,
} TdTaskState;

typedef struct {
    int32_t pid, tid;
    uint32_t number;  /* small, and its own */
    const char *comm; /* NULL if unknown */
    GQuark comm_quark;
    TdAddressSpace *space;
    uint64_t samples;
    uint64_t kept_samples; /* the caller counts those that pass the filters */
    uint64_t last_skidded; /* the caller notes the time of its last sample of a series that skids */
    bool was_read;         /* some sample of it has a group's readings */
    bool forked;           /* while the recording ran */
    bool exited;
    bool of_command;       /* perf started it, or one of its ancestors */
    bool sleeps_at_sample; /* the caller sets it at a switch's sample, to be sent the sleep's length
                            */
    uint64_t born;         /* at its fork or exec; 0 if it is older than the recording */
    uint64_t ended;        /* if it has exited */
    uint64_t main_samples; /* those that its process's main thread took while it lived */
    TdTaskState state;
    uint64_t since; /* 0 until a switch or its birth tells */
    uint64_t time_in[TD_N_TASK_STATES];
} TdTask;

/* Borrows all, and keeps the address spaces of `symbols` current. `filter` may be NULL. */
TdTasks *td_tasks_new(TdSymbols *symbols, const TdFilter *filter, TdQueue *queue);
void td_tasks_free(TdTasks *tasks);

/* The task that `sample` was taken in. It moves at the next call. */
TdTask *td_tasks_sample(TdTasks *tasks, const TdRecord *sample);

/* Takes note of names, forks, mappings and switches. */
void td_tasks_observe(TdTasks *tasks, const TdRecord *record);

/* Closes all lives and waits at the end of the recording. It sends the last messages. */
void td_tasks_end(TdTasks *tasks);

/* NULL if it was never seen. */
const TdTask *td_tasks_find(const TdTasks *tasks, int32_t tid);

/* Whether it is part of what the user ran or chose, and not just on the same machine. */
bool td_task_is_of_run(const TdTask *task, const TdProfile *profile);

/* From the start of the run's first task to the end of its last, in nanoseconds. */
uint64_t td_tasks_elapsed(const TdTasks *tasks, const TdProfile *profile);

/* How many tasks began during the recording and have no sample: of any event, or of a `:S` group.
 */
uint64_t td_tasks_never_sampled(const TdTasks *tasks);
uint64_t td_tasks_never_read(const TdTasks *tasks);

/* The name of the process whose busiest thread has the most samples, or NULL. */
const char *td_tasks_busiest(const TdTasks *tasks);

/* Whether perf's own command is known, and took a small part of the samples. */
bool td_tasks_command_is_minor(const TdTasks *tasks);

/* Gives the threads' and processes' labels their last names, and writes the waiting times. */
void td_tasks_finish(TdTasks *tasks, uint64_t origin, TdProfile *profile);

void td_send_sleep(TdQueue *queue, const TdTask *task, uint64_t nanoseconds);
