/* A model applied to a recording's events: which quantities they support, and how to compute them.
 * It matches events by encoding and name, picks each formula's form for the SMT state and the
 * events at hand, and normalises each group by its own cycles before a formula combines groups. */
#pragma once

#include "base/event.h"
#include "base/machine.h"
#include "metrics/engine/quantity.h"

#include <glib.h>
typedef struct TdBinding TdBinding;

typedef struct {
    const char *model;      /* --model: a name, CPUID or file; NULL for the recording's CPU */
    char *const *constants; /* --set NAME=VALUE; NULL-terminated, or NULL */
    GHashTable *shared;     /* from td_shared_models_new(), or NULL */
} TdModelChoice;

/* Lets the recordings of one CPU, bound under one choice, share their model. */
GHashTable *td_shared_models_new(void);

typedef struct {
    const char *pmu;
    bool is_one_of_several;  /* the recording has other kinds of core too */
    const char *model;       /* NULL where none applies */
    const char *model_title; /* "Intel Sapphire Rapids"; NULL likewise */
    const char *validation;  /* how far the model was checked, in a few words; NULL likewise */
    const char *proposal;    /* which of the quantities are our own, in a few words; or NULL */
    bool coarse;             /* the generic model */
    bool oversubscribed;     /* the groups of one run together need more counters than there are */
    bool multiplexed;        /* oversubscribed, and without a common event to normalise by */
    bool never_overlap;      /* no two events that weigh can have counted the same cycles */

    /* Nodes come first, in display order, each followed by its descendants. Then the metrics. */
    const TdQuantity *quantities;
    size_t n_nodes;
    size_t n_quantities;

    bool incomplete; /* dead events leave a hole in level 1, so that no verdict is sound */

    /* For each event. */
    const bool *dead;        /* it cannot be zero and counted nothing, so it is treated as absent */
    const bool *owns;        /* exactly one binding owns it */
    const bool *weighs;      /* its counts are part of a row's weight, or time */
    const bool *displaces;   /* it leads a group that does not fit beside the one before */
    const char *weight_name; /* "cycles", else the leading event's name */
} TdBindingInfo;

typedef enum {
    TD_NEVER_RAN, /* it is treated as absent */
    TD_RAN,
    TD_RAN_SILENT,  /* it counted nothing, for long enough that any common event would have */
    TD_RAN_UNSOUND, /* it counts only in windows that ratios leave out, so no formula may use it */
} TdEventState;

/* One TdBinding for each core PMU, and at least one, in an array that frees them. Adds to `notices`
 * what the choice of model and events implies: unknown-cpu, no-topdown-events, doubts about SMT or
 * scheduling. */
GPtrArray *td_bind(const TdMachine *machine, const TdEvent *events, const TdEventState *states,
                   size_t n_events, const TdModelChoice *choice, GPtrArray *notices,
                   GError **error);

const TdBindingInfo *td_binding_info(const TdBinding *binding);

/* From a count for each event to a value for each quantity, unclamped. A value is NAN where the
 * counts cannot give it. Allocates nothing. */
void td_binding_evaluate(TdBinding *binding, const double *counts, double *values);

/* Whether each quantity is past its threshold. */
void td_binding_flag(TdBinding *binding, const double *values, bool *flagged);
