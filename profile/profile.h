/* Everything that reports need from one or more recordings: counts under resolved names, with no
 * CPU model applied. All of it merges by addition. */
#pragma once

#include "base/machine.h"
#include "profile/labels.h"
#include "profile/tally/tally.h"
#include "profile/timeline.h"
#include "symbols/symbols.h"

typedef enum {
    TD_BY_FUNCTION, /* labels have symbol, unit and dso */
    TD_BY_DSO,      /* dso */
    TD_BY_PROCESS,  /* comm, origin and number */
    TD_BY_THREAD,   /* comm, origin and number */
    TD_BY_CPU,      /* number */
    TD_BY_FILE,     /* dso and file */
    TD_BY_LINE,     /* symbol, unit, dso, file and number */
    TD_BY_TOTAL,    /* none: the root alone */
    TD_N_BY,
} TdBy;

/* As the command line spells them; NULL-terminated. */
extern const char *const td_by_names[];

/* The part of `label` that tells rows of one kind apart. */
TdLabel td_label_as(TdBy by, const TdLabel *label);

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
    TD_HEALTH_INTERVALS,     /* perf stat's, without the last, which the end cuts short */
    TD_HEALTH_INTERVAL_TIME, /* their nanoseconds */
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
    TdRunningTime time;
    uint64_t readings; /* samples or intervals that hold it; 0 if it never counted */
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

/* One recording of those merged. */
typedef struct {
    char *name;   /* the base name of its file */
    uint32_t run; /* that of the events that it recorded */
    uint64_t samples;
    uint64_t duration;
    uint64_t *totals;     /* for each event */
    uint64_t *sound;      /* the part of each total that ratios use */
    TdRunningTime *times; /* for each event */
} TdSource;

typedef struct {
    TdMachine machine;
    char *program; /* a base name, or NULL */
    char *filters; /* the options that dropped samples, or NULL */
    bool inlined;  /* inlined functions count as functions */

    size_t n_events;
    TdEvent *events;
    TdEventSums *sums; /* for each event */
    size_t n_series;
    TdSeries *series;

    TdLabels *labels;
    TdTally *rows[TD_N_BY]; /* NULL where not kept; the functions always are */
    TdTally *stacks;        /* outermost caller first, with function labels; NULL if not kept */
    TdTimeline *timeline;   /* of sound windows; NULL if not kept, or if samples have no time */

    uint64_t health[TD_N_HEALTH];
    GArray *unnamed;      /* of TdUnnamedBinary */
    GArray *thread_times; /* of TdThreadTimes */
    GArray *sources;      /* of TdSource */
} TdProfile;

/* Copies its arguments and derives the series. It has no tallies, timeline or sources yet. */
TdProfile *td_profile_new(const TdMachine *machine, const TdEvent *events, size_t n_events);
void td_profile_free(TdProfile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdProfile, td_profile_free)

/* The tally that holds rows of one kind, or NULL if none was kept. The functions always are. */
TdTally *td_profile_rows(const TdProfile *profile, TdBy by);
/* The call tree, outermost caller first, or NULL if it was not kept. */
TdTally *td_profile_stacks(const TdProfile *profile);

/* Whether it came from perf stat, and so has no samples. */
bool td_profile_is_counting(const TdProfile *profile);

/* Appends a source with zeroed sums. It moves at the next call. */
TdSource *td_profile_add_source(TdProfile *profile, const char *name);

/* What the call tree is wanted for, by rising need. It is most of the cost of loading. */
typedef enum {
    TD_STACKS_UNUSED,
    TD_STACKS_FOR_VERDICTS, /* to name a blended row's sound caller in place of its verdict */
    TD_STACKS_FOR_CALLERS,  /* to name that caller even where there are no nodes to judge */
    TD_STACKS_SHOWN,
} TdStackUse;

/* Whether the profile's events can give rise to that use. */
bool td_profile_needs_stacks(const TdProfile *profile, TdStackUse use);

/* The parts of a profile that a run needs, so that it pays for no others. */
typedef struct {
    bool rows[TD_N_BY];
    TdStackUse stacks;
    bool timeline;
} TdProfileParts;
