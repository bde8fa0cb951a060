/* Runs side by side, with changes against the first. docs/comparing.md gives the method. */
#pragma once

#include "metrics/report.h"

typedef struct TdRepeats TdRepeats;

/* Against the first run. All but the speed-up are in percent, and what is unknown is NAN. */
typedef struct {
    double speedup;
    bool significant;
    double efficiency;  /* the speed-up over the rise in workers */
    double computation; /* POP's computation scaling: the first run's useful time over its own */
    double parts[TD_N_SCALING_PARTS]; /* of the workers' elapsed time */
} TdScaling;

typedef struct {
    char *label;
    size_t repeats;     /* recordings, or merged jobs, that shared the label */
    TdReport *report;   /* of all its repeats */
    TdProfile *profile; /* the report's */
    TdRepeats *apart;   /* its repeats one by one */
    TdScaling scaling;
} TdRun;

/* Whether the noise from run to run was measured, so that a change from `a` to `b` can be tested
 * against it. */
static inline bool td_runs_show_noise(const TdRun *a, const TdRun *b) {
    return a->repeats + b->repeats > 2;
}

/* One quantity of one row in one run. */
typedef struct {
    TdValue value; /* NAN if absent; the interval allows for the spread of repeats */
    double delta;  /* against the first run, in points for nodes; NAN if there is none */
    bool significant;
    double delta_cycles; /* for nodes: change in value times weight, per repeat; else NAN */
    bool cycles_significant;
} TdChange;

/* One row in one run. */
typedef struct {
    const TdRow *row; /* NULL if the run does not have it */
    double weight;    /* per repeat */
    double delta_weight;
    bool weight_significant;
    TdChange *changes; /* for each of the comparison's quantities */
} TdComparedCell;

typedef struct {
    const char *name; /* NULL for the whole program */
    const char *dso;
    TdComparedCell *cells; /* for each run */
} TdComparedRow;

/* Why a run's time cannot be set against the first's. */
typedef enum {
    TD_ALIKE,
    TD_UNLIKE_CORES, /* one of them lacks the core type */
    TD_UNLIKE_CLOCK,
    TD_UNLIKE_PRIVILEGE,
    TD_UNLIKE_FILTERS,
    TD_UNLIKE_TASKS,
    TD_UNLIKE_SPANS,
    TD_UNLIKE_MERGES,
    TD_UNLIKE_OVERLAP,
    TD_UNLIKE_INCOMPLETE,
} TdUnlikeness;

/* One core type, in all runs. */
typedef struct {
    const TdCore **cores;     /* for each run; NULL if it has no such core */
    TdUnlikeness *unlikeness; /* for each run */
    TdQuantity *quantities;   /* those that the runs share, ordered and linked as in a binding */
    size_t n_nodes;
    size_t n_quantities;
    TdComparedRow total, useful;
    /* The useful work if any run waits and all have it, else the total. */
    const TdComparedRow *whole;
    bool alike; /* the runs are of one program, and not a suite of different ones */
    size_t n_rows;
    TdComparedRow *rows; /* by falling largest share */

    size_t n_runs;
    const TdRun *runs;
} TdComparedCore;

/* The core of the first run that has this core type. */
const TdCore *td_first_core(const TdComparedCore *core);

typedef struct {
    size_t n_runs;
    TdRun *runs;
    size_t n_cores;
    TdComparedCore *cores;
    bool simulated;
    bool scales;        /* the runs are of one program, with different numbers of workers */
    GPtrArray *notices; /* of TdNotice; about the comparison, beside those of each run */
} TdComparison;

typedef struct {
    const char *label; /* printable */
    TdProfile *profile;
} TdComparisonInput;

/* Takes the profiles. Inputs that share a label are repeats of one run, and the intervals in its
 * report are widened to their spread. */
TdComparison *td_comparison_new(const TdComparisonInput *inputs, size_t n_inputs,
                                const TdReportOptions *options, GError **error);
void td_comparison_free(TdComparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdComparison, td_comparison_free)

/* How the frames of one later run changed. With `of_functions`, as an inverted flame graph needs, a
 * frame stands for its function in the whole run, callees left out. The functions below are lazy,
 * as td_core_frames() is. */
typedef struct TdFrameChanges TdFrameChanges;

TdFrameChanges *td_frame_changes_new(const TdComparedCore *core, size_t run, bool of_functions);
void td_frame_changes_free(TdFrameChanges *changes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdFrameChanges, td_frame_changes_free)

/* The first run's figures for a frame of the later one, or NULL if it is new. */
const TdRow *td_frame_before(const TdFrameChanges *changes, uint32_t frame);
/* NULL if the frame is new, or too narrow to test. */
const TdComparedCell *td_frame_change(const TdFrameChanges *changes, uint32_t frame);
/* The first run's frames that the later run lacks although it has their callers, widest first. The
 * caller frees the array, which holds const TdFrame pointers. */
GPtrArray *td_vanished_frames(const TdFrameChanges *changes);
