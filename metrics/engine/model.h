/* One kind of core: its counters, its events and the quantities computed from them. The same model
 * drives analysis, `record`, `explain` and the formula pages. docs/adding-a-cpu.md gives the file
 * format. */
#pragma once

#include "base/event.h"
#include "base/machine.h"
#include "metrics/engine/quantity.h"

#include <glib.h>

typedef struct TdModelSource TdModelSource;

typedef enum {
    TD_LAYOUT_NONE, /* no raw events: the generic model */
    TD_LAYOUT_INTEL,
    TD_LAYOUT_AMD,
    TD_LAYOUT_ARM,
    TD_LAYOUT_POWER,
} TdEventLayout;

typedef struct {
    const char *name;    /* the vendor's, in lower case; may hold dots and hyphens */
    const char *generic; /* perf's portable name for it ("cycles", "branch-misses"), or NULL */
    const char *pmu;     /* for TD_EVENT_OTHER_PMU, else NULL */
    TdEventKind kind;    /* TD_EVENT_CORE is raw; TD_EVENT_NAME_ONLY cannot be recorded */
    uint64_t config;
    uint64_t config1;
    uint32_t counters;     /* programmable counters that take it; see td_model_event_counters() */
    double most_per_cycle; /* a rough upper rate, which sets its sampling period */
    int fixed;             /* the fixed counter that takes it, or -1 */
    bool metrics_register; /* topdown-*: needs no counter, cannot sample, and `slots` must lead */
    bool leads_metrics;    /* that `slots` event, which cannot sample in such a group either */
    bool never_zero;       /* any program makes it count, so a zero means that it does not work */
    bool paired;           /* it takes the next counter too, for increments that one cannot hold */
    bool any_thread;       /* counts the sibling thread too, and needs privilege */
} TdModelEvent;

/* Quantities that can be asked for by name, beside the levels of the tree. */
typedef struct {
    const char *name; /* uop-sources, resource-stalls */
    const char *title;
    size_t n_quantities;
    size_t *quantities;
    int level; /* the depth from which it is recorded unasked, as a node's next step; else 0 */
} TdMetricSet;

/* A core type of a hybrid CPU. */
typedef struct {
    const char *pmu;   /* cpu_core, cpu_atom, cpu_lowpower */
    const char *model; /* for td_model_load() */
} TdCoreType;

/* How the core samples loads and stores with their addresses and latencies. */
typedef enum {
    TD_MEMORY_NONE,
    TD_MEMORY_PEBS,
    TD_MEMORY_PEBS_LOADS, /* and no stores */
    TD_MEMORY_PEBS_AUX,   /* mem-loads-aux must lead the loads */
    TD_MEMORY_IBS,
    TD_MEMORY_SPE,
    TD_MEMORY_MARKED, /* POWER's marked instructions */
} TdMemorySampling;

/* What a plan must allow for in Linux's driver. */
typedef enum {
    TD_QUIRK_NONE,
    TD_QUIRK_HALVED_COUNTERS, /* with SMT, beside one of Intel's events 0xd0 to 0xd3 */
    TD_QUIRK_COUNTS_HANDLER,  /* the counters run on while an interrupt is handled */
} TdQuirk;

typedef struct {
    const char *name;
    const char *title;
    TdChecked checked; /* the most that any of its nodes claims */
    bool coarse;       /* the generic model, for CPUs that have none of their own */
    bool precise;      /* the kernel can sample any of its events precisely */
    int depth;         /* its deepest level */
    TdEventLayout layout;
    TdMemorySampling memory_sampling;
    TdQuirk quirk;
    unsigned counters;         /* programmable, for each thread, with SMT on */
    unsigned counters_smt_off; /* the same with SMT off */

    size_t n_events;
    TdModelEvent *events;
    size_t cycles; /* index of the cycles event, which every model has */

    /* Nodes come first, in display order, each followed by its descendants. Then the metrics. */
    size_t n_quantities, n_nodes;
    TdQuantity *quantities;

    size_t n_sets;
    TdMetricSet *sets;
    size_t n_core_types; /* 0 unless it is a hybrid CPU's big core, which is then the first */
    TdCoreType *core_types;

    TdModelSource *source; /* private to the engine */
    unsigned n_sharers;    /* owners beyond the first, each of which frees it too */
} TdModel;

/* `spec` is a built-in name, a CPUID or a file. A CPUID that no model claims gives the generic
 * model. For a hybrid CPU this is its big core. */
TdModel *td_model_load(const char *spec, GError **error);

/* A model from the text of the file `path`, ours or a vendor's. The files that it refers to are
 * looked for from `folder`; if that is NULL, none is opened. */
TdModel *td_model_parse(const char *path, const char *text, const char *folder, GError **error);

/* The model for the core PMU called `pmu` (NULL if unknown) of `machine`, or the generic one.
 * `spec` is --model, or NULL. Where it names a hybrid CPU, each PMU gets its own core type. */
TdModel *td_model_choose(const char *spec, const TdMachine *machine, const char *pmu,
                         GError **error);

void td_model_free(TdModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdModel, td_model_free)

/* Names match in any letter case, and a hyphen is an underscore. NULL if there is none. */
TdMetricSet *td_model_set(const TdModel *model, const char *name);

/* What to do for a figure or a set that this CPU lacks or cannot sample, or NULL. */
const char *td_model_instead(const TdModel *model, const char *name);

/* Whether recordings from two machines get the same formulas, though their CPUIDs may differ. */
bool td_models_agree(const TdMachine *a, const TdMachine *b);

/* A bit for each programmable counter that can take `event`; 0 if none can. */
uint32_t td_model_event_counters(const TdModel *model, const TdModelEvent *event, TdSmt smt);

typedef enum {
    TD_SUPPORT_NONE,   /* no form of the quantity does with the usable events */
    TD_SUPPORT_CAVEAT, /* one does, but reports will carry a notice */
    TD_SUPPORT_FULL,
} TdSupport;

/* Sets `needed`, and never clears it, for each event of the first form of `quantity` that suits
 * `machine` (its SMT state, scope and CPUID) and reads only events that are `usable`. Both arrays
 * follow `model->events`; a NULL `usable` allows every event that can be recorded. A recording of
 * just those events yields the quantity, once --set has given any constant that has no value. */
TdSupport td_model_needs(const TdModel *model, size_t quantity, const TdMachine *machine,
                         const bool *usable, bool *needed);
