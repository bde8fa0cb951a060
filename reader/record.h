/* The records that the reader hands out, in the host's byte order. Their pointers hold until the
 * next record is asked for. */
#pragma once

#include "base/access.h"
#include "base/build_id.h"
#include "base/file.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TD_NO_TIME UINT64_MAX

/* Files do not promise alignment. */
typedef uint64_t TdUnaligned64 __attribute__((aligned(1), may_alias));

typedef enum {
    TD_MODE_UNKNOWN,
    TD_MODE_KERNEL,
    TD_MODE_USER,
    TD_MODE_HYPERVISOR,
    TD_MODE_GUEST_KERNEL,
    TD_MODE_GUEST_USER,
} TdCpuMode;

/* One counter's running total. */
typedef struct {
    uint64_t value;
    uint32_t event;   /* index among the recording's events */
    uint32_t counter; /* small number for the opened descriptor (the file's id) */
} TdReading;

typedef struct {
    uint64_t ip;
    uint64_t period;
    uint32_t event;   /* the event that sampled */
    uint32_t counter; /* its descriptor, numbered as in TdReading */

    const TdReading *readings; /* none unless the event's method is TD_METHOD_LEADER */
    uint64_t lost;             /* their running total of lost samples; 0 if not recorded */
    uint32_t n_readings;
    bool per_thread_readings; /* inherited: each thread has running totals of its own */
    bool has_running_time;
    uint64_t time_enabled;
    uint64_t time_running;

    /* Leaf first, with PERF_CONTEXT_* markers. A deferred user part is already joined on, and an
     * LBR call stack is already in this form. */
    const TdUnaligned64 *callchain;
    uint32_t n_callchain;

    bool exact; /* `ip` is the instruction that caused it, by the CPU's own record */

    bool user_regs_32bit;
    uint64_t user_regs_mask; /* perf's register numbers; 0 if there are none */
    const TdUnaligned64 *user_regs;
    const uint8_t *user_stack;
    size_t user_stack_size; /* the part that the kernel filled */

    /* As the event's TdMemoryTraits allow, and else 0. */
    uint64_t address; /* of the data; 0 if this sample has none */
    uint32_t latency; /* the sample's weight; 0 if the CPU did not time it */
    TdMemoryAccess access;

    /* Set for sched:sched_switch. */
    bool is_switch;
    bool prev_runnable; /* preempted, and not blocked */
    bool prev_exited;
    int32_t prev_tid;
    int32_t next_tid;
} TdSample;

typedef enum {
    TD_RECORD_SAMPLE,
    TD_RECORD_MMAP,
    TD_RECORD_COMM,
    TD_RECORD_FORK,
    TD_RECORD_EXIT,
    TD_RECORD_SWITCH,
    TD_RECORD_LOST,         /* a ring overflowed here */
    TD_RECORD_LOST_SAMPLES, /* a total that may repeat TD_RECORD_LOST's; no BPF filter drops */
    TD_RECORD_THROTTLE,
    TD_RECORD_UNTHROTTLE,
    TD_RECORD_KERNEL_SYMBOL,
    TD_RECORD_BUILD_ID, /* before the mappings that it is for, wherever the file allows */
    TD_RECORD_COUNT,    /* from perf stat */
    TD_RECORD_RUN_END,  /* follows the counts of each run in perf stat's text */
    TD_RECORD_TRACE,    /* of SPE's buffer; the reader keeps these to itself */
} TdRecordType;

typedef struct {
    TdRecordType type;
    TdCpuMode mode;
    int32_t pid; /* -1 where unknown, as for tid and cpu */
    int32_t tid;
    int32_t cpu;
    uint64_t time; /* nanoseconds, or TD_NO_TIME */
    union {
        TdSample sample;
        struct {
            uint64_t start, length, offset;
            const char *path;
            TdBuildId build_id; /* a record has this or the inode, if either */
            TdInode inode;
            bool executable;
        } mmap;
        struct {
            const char *name;
            bool exec;
        } comm;
        struct {
            int32_t parent_pid, parent_tid;
            bool synthesized; /* perf's note of a task that was already running */
        } task;
        struct {
            bool out, preempted;
            bool cpu_wide;                /* from an event that follows a CPU */
            int32_t other_pid, other_tid; /* with `cpu_wide`: the next task, or the last */
        } context_switch;
        struct {
            uint64_t count;
            uint32_t counter; /* TD_NONE if unknown */
        } lost;
        struct {
            uint32_t counter; /* TD_NONE if unknown */
        } throttle;
        struct {
            uint64_t start, length;
            const char *name;
            bool removed;
        } kernel_symbol;
        struct {
            const char *path;
            TdBuildId id;
        } build_id;
        /* What one counter added in the interval that ends at `time`, since the run began. Events
         * that were not counted have no such record, unless they waited all the interval for a
         * counter: then the coverage is 0. */
        struct {
            uint32_t event;
            uint64_t value;   /* already scaled up for multiplexing */
            double coverage;  /* the part of its enabled time that it ran, from 0 to 1 */
            uint64_t running; /* those nanoseconds; 0 if unknown */
        } count;
        struct {
            uint32_t first_event;
            uint64_t elapsed; /* nanoseconds; 0 if unknown */
        } run_end;
        struct {
            uint64_t end;   /* how far the ring is written; 0 as tracing starts */
            uint64_t flags; /* PERF_AUX_FLAG_* */
        } trace;
    };
} TdRecord;
