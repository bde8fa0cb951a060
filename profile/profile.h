/* Everything that reports need from one or more recordings: counts under resolved names, with no
 * CPU model applied. All of it merges by addition. */
#pragma once

#include "base/machine.h"
#include "profile/filters.h"
#include "profile/parallel/activity.h"
#include "profile/slices.h"
#include "profile/tally/tally.h"
#include "symbols/symbols.h"

/* Why a window is left out of ratios. */
typedef enum {
    TD_FLAW_START, /* it reaches back to when counting began */
    TD_FLAW_THROTTLE,
    TD_FLAW_LOSS,
    TD_FLAW_RESET,  /* a counter went backwards */
    TD_FLAW_SWITCH, /* it spans tasks or idle time */
    TD_N_FLAWS,
    TD_SOUND = TD_N_FLAWS,
} TdFlaw;

/* Sums that tell how far the counts can be trusted. */
typedef enum {
    TD_HEALTH_SAMPLES,       /* sample records, before filters */
    TD_HEALTH_LOST,          /* records or samples that the kernel dropped */
    TD_HEALTH_THROTTLES,     /* times that the kernel paused sampling */
    TD_HEALTH_TASKS_MISSED,  /* threads and processes that a group could not follow */
    TD_HEALTH_TRUNCATED,     /* recordings that were cut short */
    TD_HEALTH_STACKS,        /* samples that have a call stack */
    TD_HEALTH_ACTIVE,        /* nanoseconds for which self-sampling events ran or were paused */
    TD_HEALTH_PAUSED,        /* the part of that in which throttling hid their counts */
    TD_HEALTH_GUESSED_WAITS, /* waits whose end was not recorded */
    TD_HEALTH_OWN_RULES,     /* recordings that were read with a user's rules of activities */
    TD_HEALTH_SPANNED,       /* nanoseconds that the samples of the longest series span */
    TD_HEALTH_SKIPPED,       /* the part of that lost in pauses that leave ratios right */
    TD_HEALTH_IDLE,          /* samples of idle CPUs, which no tally holds */
    /* Of SPE, as in TdRecordingInfo. */
    TD_HEALTH_TRACE_GAPS,
    TD_HEALTH_TRACE_COLLISIONS,
    TD_HEALTH_GUESSED_THREADS,
    /* Samples whose stacks were kept and checked; then the broken ones, by cause. */
    TD_HEALTH_STACKS_CHECKED,
    TD_HEALTH_STACKS_WITHOUT_POINTERS, /* a function has no frame pointer */
    TD_HEALTH_STACKS_TOO_DEEP,         /* for the kernel's limit on frames */
    TD_HEALTH_STACKS_PAST_COPY,        /* perf copied too little of the stack */
    TD_HEALTH_STACKS_WITHOUT_RULES,    /* a function has no unwinding rules, or no file */
    TD_HEALTH_STACKS_PAST_BRANCHES,    /* the LBR holds too few calls */
    TD_HEALTH_STACKS_WITH_GAPS,        /* not broken, but a caller is missing; an estimate */
    TD_N_HEALTH,
} TdHealth;

/* perf stat gives the part of an interval that an event ran, and not always the time. */
enum {
    TD_NOMINAL_INTERVAL = 1000000
};

/* In nanoseconds. It runs for less than it is enabled only under multiplexing. */
typedef struct {
    uint64_t enabled, running;
} TdRunningTime;

typedef struct {
    uint64_t total;              /* after filters */
    uint64_t flawed[TD_N_FLAWS]; /* the part of it in windows that ratios leave out */
    uint64_t idle;               /* what idle CPUs counted besides, where a clock sampled them */
    TdRunningTime time;
    uint64_t readings; /* samples or intervals that hold it; 0 if it never counted */
    uint64_t exact;    /* of those, the samples at the very instruction, by their own flag */
    uint64_t copies;   /* of its counter, one for each task on each CPU that it ran on */
} TdEventSums;

/* A binary in which addresses have no name, and why. */
typedef struct {
    uint32_t label; /* has the dso alone */
    TdBinaryStatus status;
} TdUnnamedBinary;

/* From context switches, in nanoseconds. */
typedef struct {
    uint32_t label; /* the thread's */
    uint64_t running, blocked, preempted;
} TdThreadTimes;

/* See parallel/workers.h. */
typedef struct {
    uint32_t label; /* of its busiest thread */
    int32_t process;
    uint64_t time[TD_N_ACTIVITIES]; /* nanoseconds on a CPU */
    uint64_t samples;               /* that measured those */
} TdWorker;

enum {
    TD_NO_OVERLAP = 1000000
};

/* One recording of those merged. Times are in nanoseconds. */
typedef struct {
    uint64_t identity; /* a hash of its samples or counts, under any name; 0 if unknown */
    char *name;        /* the base name of its file */
    uint32_t run;      /* that of the events that it recorded */
    uint64_t samples;
    uint64_t duration;                  /* from its first sample to its last */
    uint64_t elapsed;                   /* from its tasks' start to their end; 0 if unknown */
    uint64_t cpu_time[TD_N_ACTIVITIES]; /* of all threads; 0 if unknown */
    uint64_t *totals;                   /* for each event */
    uint64_t *sound;                    /* the part of each total that ratios use */
    uint64_t *useful;     /* the part of that which is not waiting, where activities are known */
    TdRunningTime *times; /* for each event */
    /* For each event that was counted more than once: how many of them counted at once, by the
     * samples' times, in units of TD_NO_OVERLAP; 0 if unknown. */
    uint64_t *overlaps;
} TdSource;

typedef struct {
    TdMachine machine;
    char *program; /* a base name, or NULL */
    TdFilters filters;
    bool loop_frames;              /* the call tree has loops below their functions */
    bool charged[TD_N_DIMENSIONS]; /* the rows in view: see view.h */
    bool inlined;                  /* inlined functions count as functions */

    size_t n_events;
    TdEvent *events;
    TdEventSums *sums; /* for each event */
    size_t n_series;
    TdSeries *series;

    TdLabels *labels;
    GPtrArray *tallies; /* those that the run needs; always the functions' */
    TdSlicing slicing;

    uint64_t health[TD_N_HEALTH];
    GArray *unnamed;                   /* of TdUnnamedBinary */
    GArray *thread_times;              /* of TdThreadTimes */
    GArray *workers;                   /* of TdWorker */
    GArray *balances[TD_N_DIMENSIONS]; /* see parallel/balances.h; NULL where there are none */
    GTree *source_files;               /* see source_files.h */
    GArray *sources;                   /* of TdSource */
} TdProfile;

/* Copies its arguments and derives the series. It has no tallies or sources yet. */
TdProfile *td_profile_new(const TdMachine *machine, const TdEvent *events, size_t n_events);
void td_profile_free(TdProfile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdProfile, td_profile_free)

/* The tally with the dimensions of `shape`, or NULL if none was kept. */
TdTally *td_profile_tally(const TdProfile *profile, TdShape shape);
/* The same for rows of one kind, and for the call tree, which has the outermost caller first. */
TdTally *td_profile_rows(const TdProfile *profile, TdDimension by);
TdTally *td_profile_stacks(const TdProfile *profile);

/* The tally with those dimensions, made if new. */
TdTally *td_profile_open_tally(TdProfile *profile, TdShape shape);
/* Frees the tally with those dimensions, if there is one. */
void td_profile_drop_tally(TdProfile *profile, TdShape shape);
/* Frees all that have the dimension. */
void td_profile_drop_dimension(TdProfile *profile, TdDimension by);

/* Each label of the dimension becomes `label_map`'s, in one tally or in all, which are made anew.
 */
void td_profile_relabel_tally(TdProfile *profile, TdShape shape, TdDimension by,
                              const uint32_t *label_map);
void td_profile_relabel(TdProfile *profile, TdDimension by, const uint32_t *label_map);

/* The thread of counts that belong to none. */
#define TD_NO_THREAD (&(const TdLabel){0})
static inline bool td_label_is_thread(const TdLabel *label) {
    return label->origin != 0;
}

/* Whether it is there to sample memory accesses, whose samples name the very instruction. Having
 * sources does not tell, since perf record -d asks every event for them. */
static inline bool td_event_samples_memory(const TdEvent *event) {
    return event->memory.sources && event->method == TD_METHOD_EVENTS &&
           (event->memory.kind != TD_NO_ACCESS || event->kind == TD_EVENT_OTHER_PMU);
}

/* Whether it came from perf stat, and so has no samples. */
bool td_profile_is_counting(const TdProfile *profile);

/* The samples of idle CPUs that were set aside and that the filters would keep. */
uint64_t td_profile_idle_samples(const TdProfile *profile);

/* Whether work was told from waiting, as it was not in format 1 or by perf stat. */
static inline bool td_profile_has_activities(const TdProfile *profile) {
    return td_profile_rows(profile, TD_BY_ACTIVITY) != NULL;
}

/* Whether any of its tallies has the dimension. */
bool td_profile_has(const TdProfile *profile, TdDimension by);

/* Appends a source with zeroed sums. It moves at the next call. */
TdSource *td_profile_add_source(TdProfile *profile, const char *name);
