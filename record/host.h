/* The machine to record on, as far as it decides what to record. */
#pragma once

#include "base/machine.h"

#include <glib.h>

typedef struct {
    char *name;
    uint32_t type;
    int first_cpu;             /* -1 if it covers them all */
    bool has_metrics_register; /* Intel's topdown-*; old kernels and virtual machines lack it */
} TdCorePmu;

/* What the calling user can count in a program of their own. */
typedef enum {
    TD_ACCESS_ASSUMED, /* it is some other machine */
    TD_ACCESS_COUNTERS,
    TD_ACCESS_CLOCK, /* software events alone */
    TD_ACCESS_NONE,
} TdAccess;

typedef struct {
    TdMachine machine;
    TdAccess access;
    GArray *pmus;  /* of TdCorePmu; empty if they are unknown */
    bool watchdog; /* the NMI watchdog holds a cycles counter */
    bool may_count_kernel;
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

/* Whether this machine can sample a PERF_COUNT_HW_* event. */
bool td_host_samples(uint64_t hardware_event);

/* kernel.perf_event_paranoid */
int td_host_paranoia(void);
