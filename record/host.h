/* The machine to record on, as far as it decides what to record. */
#pragma once

#include "base/machine.h"

#include <glib.h>

typedef struct {
    char *name;
    uint32_t type;
    int cpu;                   /* one of its CPUs on which this thread may run, or -1 */
    double turn_length;        /* in nanoseconds, where groups take turns */
    bool has_metrics_register; /* Intel's topdown-*; old kernels and virtual machines lack it */
} TdCorePmu;

/* What the calling user can count in a program of their own. */
typedef enum {
    TD_HOST_ASSUMED, /* it is some other machine */
    TD_HOST_COUNTERS,
    TD_HOST_CLOCK_ONLY, /* software events alone */
    TD_HOST_FORBIDDEN,
} TdHostAccess;

typedef struct {
    TdMachine machine;
    TdHostAccess access;
    GArray *pmus;  /* of TdCorePmu; empty if they are unknown */
    bool watchdog; /* the NMI watchdog holds a cycles counter */
    bool may_count_kernel;
    bool counts_handler;        /* the counters run on while their own interrupt is handled */
    bool may_ask_kernel_stacks; /* recent kernels refuse that even for a user-only event */
    bool may_count_cpus;        /* -a is allowed */
    bool inherits_reads;        /* a :S group can follow new threads: Linux 6.12 */
    uint64_t max_sample_rate;   /* in Hz; the kernel throttles above it */
} TdHost;

/* This machine, as the calling user may use it. */
TdHost *td_host_detect(void);

/* Some other machine, of which only `machine` is known. It gets plans that fit in any case. */
TdHost *td_host_assume(const TdMachine *machine);

void td_host_free(TdHost *host);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdHost, td_host_free)

/* The shortest period of cycles that the kernel will not throttle. */
uint64_t td_unthrottled_period(const TdHost *host);

/* A file of one of this machine's PMUs, such as "events/mem-loads", and the number in it. */
bool td_pmu_has(const char *pmu, const char *file);
int64_t td_pmu_number(const char *pmu, const char *file, int64_t if_absent);

/* kernel.perf_event_paranoid */
int td_host_paranoia(void);
