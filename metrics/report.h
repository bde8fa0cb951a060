/* An analysed profile: the facts that any output shows. Wording them is left to render/.
 *
 * Rows, frames and lanes are worked out when first asked for, so a table of twenty rows pays for
 * twenty. The functions marked "Lazy" therefore write to the `state` of a core that they take as
 * const, and so may any other that takes a core and calls them. Rows already given out never
 * move, but two threads must not use one report at the same time.
 *
 * The report owns everything that it gives out. Names are valid UTF-8 without control characters,
 * but are otherwise users' text, which each format must escape. */
#pragma once

#include "base/notice.h"
#include "metrics/estimate/estimate.h"
#include "metrics/parallel/efficiency.h"
#include "profile/code/machine_code.h"

typedef struct TdReportState TdReportState;
typedef struct TdCoreState TdCoreState;
typedef struct TdSourceTexts TdSourceTexts;
typedef struct TdMemory TdMemory; /* see memory/memory.h */

typedef struct {
    double value;     /* NAN where this row's counts cannot give it */
    double low, high; /* the 95% interval; NAN in time slices and sources, which have none */
    bool flagged;
} TdValue;

/* How far the interval reaches from the value, on its longer side; NAN if there is none. */
double td_margin(const TdValue *value);

/* In percent of a row's time, but for the vectors. */
typedef struct {
    double kinds[TD_INSTRUCTION_KINDS];
    double unknown;       /* its code could not be read */
    double vector_share;  /* percent of floating-point arithmetic that is packed; NAN without any */
    unsigned vector_bits; /* its commonest width, TD_VECTOR_SCALABLE, or 0 */
} TdMix;

/* A row's time among the workers, in seconds. */
typedef struct {
    double min, mean, max;
    bool by_one_worker;
} TdRowBalance;

typedef struct TdRow {
    const char *name;
    const char *dso;      /* a base name; NULL where rows have none */
    const char *unit;     /* tells apart equal names of one binary, else NULL */
    const char *file;     /* source path in rows below the function, else NULL; has directories */
    const char *function; /* in rows of lines, loops and instructions, else NULL */
    const char *place;    /* "solve.c:42" in those of instructions, where known */
    int32_t number;       /* line, process, thread or CPU */
    const TdLabel *label; /* for matching rows between reports; NULL for the whole */

    uint64_t samples;
    uint64_t weight;  /* its time, in the core's `weight_name` */
    double share;     /* percent of the core's weight */
    uint64_t *counts; /* plain, for each of the report's events */
    TdValue *values;  /* for each of the core's quantities */

    const TdMix *mix;       /* NULL unless it was asked for */
    const TdMemory *memory; /* NULL unless it has samples of memory accesses */

    double activities[TD_N_ACTIVITIES]; /* percent of its time; all useful where they are unknown */
    TdActivity activity;         /* useful, unless most of it waits: then it has no `bound` */
    bool partly_waits;           /* enough to distort its breakdown, so it has none either */
    const TdRowBalance *balance; /* NULL unless the run is parallel and its kind has them */

    TdQuality quality;
    bool trusted;  /* its intervals cover its error, so verdicts and significance tests use them */
    int bound;     /* index of the deepest bottleneck that the intervals support, or -1 */
    int rivals[2]; /* the nodes that are too close to call, or -1 */
    bool out_of_range; /* a node is impossible, so there is no verdict */
    /* Of a blended row: the nearest caller whose row, callees included, is sound; or NULL. */
    const struct TdRow *sound_caller;
} TdRow;

/* "ok", "thin", "in-step" */
const char *td_quality_name(TdQuality quality);

/* A node of the call tree. Frame 0 is the root, parents come before their children, and siblings
 * are in an order that depends on their names alone. Links are TD_NONE where there is none. */
typedef struct {
    uint32_t parent, first_child, next_sibling;
    uint32_t depth;
    uint32_t function; /* equal for frames of one function; see td_core_function() */
    uint64_t weight;   /* with its callees */
    uint64_t self_weight;
} TdFrame;

typedef struct {
    const char *name; /* a thread's; NULL in the lane for the whole program */
    size_t n_slices;
    TdRow *slices; /* with weight, counts and values; a weight of 0 means that nothing ran */
    TdRow *useful; /* the same without the waiting, if the core's `whole` is */
} TdTimeLane;

/* One of the hottest functions over time. */
typedef struct {
    uint32_t function; /* as in TdFrame */
    uint64_t *weights; /* for each slice */
} TdPhase;

/* A figure in which a rank lies far from the others. */
typedef struct {
    const TdQuantity *quantity; /* NULL for its work */
    double value, median;
} TdDeviation;

/* One recording of a merged report, such as that of an MPI rank. */
typedef struct {
    TdRow row;        /* with samples, weight, share, values and a name that is fit to publish */
    const char *file; /* its base name, which may name a host */
    double seconds;
    uint64_t work;             /* its weight, without the waiting if the core's `whole` is */
    size_t n_deviations;       /* 0 unless it is an outlier */
    TdDeviation deviations[2]; /* its work, if that deviates, and the quantity that does most */
} TdRank;

typedef struct {
    double min, median, max;
} TdSpread;

typedef struct {
    size_t n_ranks;
    TdRank *ranks; /* by file name */
    TdSpread weight, work;
    TdSpread *values; /* for each quantity */
} TdRanks;

/* One core PMU under its own model. */
typedef struct {
    const TdBindingInfo *info;
    bool weight_known; /* else weights give shares and no amounts: see td_overlap_is_known() */
    TdRow total;
    const TdRow *useful; /* the total without the waiting; NULL where activities are unknown */
    const TdRow *whole;  /* which of the two the verdict is about: the total, if it hardly waits */
    size_t n_rows;
    const TdRow *idle; /* what idle CPUs counted, which is no part of the total; or NULL */
    TdRanks *ranks;    /* NULL unless several recordings were merged */
    TdCoreState *state;
} TdCore;

/* A weight as an amount to show: NAN unless the core's are known. */
double td_core_amount(const TdCore *core, double weight);

static inline bool td_core_waits(const TdCore *core) {
    return core->whole != &core->total;
}

typedef struct {
    char *name; /* unique: cycles, cycles#2 */
    uint64_t total;
    bool shown; /* false for perf's bookkeeping event, which only JSON and CSV list */
    bool samples_memory;
} TdReportEvent;

typedef struct {
    const char *name;
    int32_t tid;
    double running, blocked, preempted; /* seconds */
} TdThreadWait;

/* In percent of the thread's life. */
static inline double td_waiting_share(const TdThreadWait *wait) {
    double waited = wait->blocked + wait->preempted;
    return 100 * waited / (waited + wait->running);
}

/* A stack at which threads slept. */
typedef struct {
    GPtrArray *stack;    /* of names, innermost first, without the kernel's */
    TdActivity activity; /* useful if it is none of the kinds of waiting, as with input */
    uint64_t count;
    double seconds;
    double share; /* percent of all sleep */
} TdSleep;

typedef struct {
    TdModelChoice model;
    const TdMachineCode *mix; /* the code to take rows' mixes from, or NULL */
    TdDimension by;
    bool children;
    bool shows_stacks; /* some output draws or lists the call tree */
    bool raw;
    bool sources;         /* source files may be read */
    bool merges_are_jobs; /* the user vouches that merged recordings ran together, as ranks do */
    char *const *renames; /* a whole name and the one to show for it, in turn until NULL; or NULL */
} TdReportOptions;

typedef struct {
    char *program;      /* or NULL */
    char *cpu;          /* or NULL */
    const char *method; /* how the figures were obtained, in a few words */
    char *filters;      /* or NULL */
    bool simulated;     /* every output must say so */
    bool has_mix;
    bool has_stacks; /* the call tree is made of them */
    TdDimension by;
    bool children;
    bool raw;
    uint64_t samples;      /* in the recording */
    uint64_t kept_samples; /* in the figures: those of all cores, after filters */
    double seconds;        /* 0 if unknown */
    double excluded_share; /* percent of time in windows that ratios leave out */
    size_t n_events;
    TdReportEvent *events;
    size_t n_cores;
    TdCore *cores;
    TdParallel parallel;
    GArray *sleeps; /* of TdSleep, where their stacks were recorded; the longest first */
    size_t n_waits;
    TdThreadWait *waits;    /* where context switches were recorded; longest wait first */
    TdSourceTexts *sources; /* NULL unless they may be read; see source_texts.h */
    TdReportState *state;
    GPtrArray *notices; /* of TdNotice */
} TdReport;

/* Borrows `profile`, which must outlive the report. */
TdReport *td_report_new(TdProfile *profile, const TdReportOptions *options, GError **error);
void td_report_free(TdReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdReport, td_report_free)

/* Index of the quantity called `id`, or -1. */
int td_core_quantity(const TdCore *core, const char *id);

/* Lazy. Rows by falling share. */
const TdRow *td_core_row(const TdCore *core, size_t rank);

/* Lazy, and not cached: each call makes a row that lasts as long as the report.
 * All rows but those whose ranks are listed, as one. NULL if there are no others, and where rows
 * include their callees. */
const TdRow *td_core_rest(const TdCore *core, const size_t *ranks, size_t n_ranks);

/* Lazy. The call tree. Without call stacks it has two levels: binaries, and under them their
 * functions. Empty for counting input. */
const TdFrame *td_core_frames(const TdCore *core, size_t *n_frames);
/* Frees the frames and their rows, which are made again if they are asked for. */
void td_core_forget_frames(const TdCore *core);
/* Whether a frame only calls one other, and so has that one's samples and figures. */
bool td_frame_passes_through(const TdFrame *frames, uint32_t frame);
/* A weight that no more than `most` frames reach, not counting those that pass through. */
uint64_t td_least_weight_of(const TdFrame *frames, size_t n_frames, size_t most);
/* The weight from which frames are worth an estimate each: narrower ones are many, and have too few
 * samples for one. */
uint64_t td_least_estimated_weight(const TdFrame *frames, size_t n_frames);
/* Lazy. A frame's figures, callees included. */
const TdRow *td_core_frame_row(const TdCore *core, uint32_t frame);
/* Lazy. Writes a frame's own plain counts, callees left out, and gives its own samples. */
uint64_t td_core_frame_self(const TdCore *core, uint32_t frame, uint64_t *counts);

/* All lazy. The function of a frame: its name or its binary (or NULL) alone, which are cheap, or
 * its own figures in the whole run. */
const char *td_core_function_name(const TdCore *core, uint32_t function);
const char *td_core_function_binary(const TdCore *core, uint32_t function);
const TdRow *td_core_function(const TdCore *core, uint32_t function);

/* All lazy. Lane 0 is the whole program, and the threads follow by falling weight. There are none
 * if the profile has no timeline. All lanes have the same slices. */
size_t td_core_n_lanes(const TdCore *core);
const TdTimeLane *td_core_lane(const TdCore *core, size_t number);
double td_core_slice_seconds(const TdCore *core);
/* The whole program's, hottest first. */
const TdPhase *td_core_phases(const TdCore *core, size_t *n_phases);

/* Lazy, and not cached. Line rows of one function by falling share, if the profile kept lines. The
 * caller frees the array, which holds const TdRow pointers. */
GPtrArray *td_core_lines(const TdCore *core, const TdRow *function_row);
