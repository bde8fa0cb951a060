/* What was counted, in terms that outlive the file that it came from. */
#pragma once

#include "base/access.h"

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    TD_EVENT_HARDWARE,   /* config is a PERF_COUNT_HW_* value, without the PMU bits */
    TD_EVENT_CACHE,      /* config is a generic cache event, without the PMU bits */
    TD_EVENT_CORE,       /* config is the core PMU's own encoding, raw or named */
    TD_EVENT_SOFTWARE,   /* config is a PERF_COUNT_SW_* value */
    TD_EVENT_TRACEPOINT, /* known by name: config differs from boot to boot */
    TD_EVENT_OTHER_PMU,  /* uncore and the like */
    TD_EVENT_NAME_ONLY,  /* from perf stat's text, which has no encodings */
} TdEventKind;

typedef enum {
    TD_METHOD_EVENTS,   /* samples on its own period */
    TD_METHOD_LEADER,   /* read whenever its group samples (`:S`) */
    TD_METHOD_COUNTING, /* perf stat: totals over time, and no samples */
} TdMethod;

typedef struct {
    char *name; /* as recorded, or made from the encoding; never NULL */
    char *pmu;  /* "cpu", "cpu_atom", "armv8_pmuv3_0", "software"...; NULL if unknown */
    TdEventKind kind;
    TdMethod method;
    uint64_t config;
    uint64_t config1;
    uint64_t period; /* 0 if it does not sample; in Hz with `by_frequency` */
    uint32_t group;  /* index of its group's first event; its own if it stands alone */
    uint32_t run;    /* index of the first event recorded with it; 0 unless runs were merged */
    TdMemoryTraits memory;
    bool by_frequency;
    bool inherit;
    bool exclude_user;
    bool exclude_kernel;
} TdEvent;

/* Whether a PMU counts it, and not the kernel. */
static inline bool td_event_is_hardware(const TdEvent *event) {
    return event->kind != TD_EVENT_SOFTWARE && event->kind != TD_EVENT_TRACEPOINT;
}

/* perf's own event, which carries mappings and counts nothing. */
static inline bool td_is_bookkeeping(const TdEvent *event) {
    return event->kind == TD_EVENT_SOFTWARE && event->config == PERF_COUNT_SW_DUMMY;
}

/* Whether a PMU's name, or NULL, is that of one kind of core, of which a CPU may have several. */
bool td_is_core_type(const char *pmu);

TdEvent td_event_copy(const TdEvent *event);
void td_event_clear(TdEvent *event);
