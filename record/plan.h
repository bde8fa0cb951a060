/* The event groups that give a model's quantities, for each kind of core. */
#pragma once

#include "metrics/engine/model.h"
#include "record/host.h"

enum {
    TD_DEFAULT_LEVEL = 2
};

typedef enum {
    TD_PLAN_BEST, /* events, unless only leader sampling reaches some node */
    TD_PLAN_EVENTS,
    TD_PLAN_LEADER,
} TdPlanMethod;

/* What came of trying an event or a group on this machine. */
typedef enum {
    TD_TRIAL_PASSED, /* or it was not tried */
    TD_TRIAL_REFUSED,
    TD_TRIAL_UNSCHEDULED,
    TD_TRIAL_SILENT,
    TD_TRIAL_UNSAMPLED,
    TD_N_TRIALS,
} TdTrial;

typedef struct {
    TdModel *model;
    const char *pmu;       /* NULL where the CPU can have only one kind of core */
    const TdCorePmu *live; /* NULL unless it is on this machine */
    /* Arrays of TdModelEvent pointers, each with cycles, and its leader first. There are none if
     * even cycles fail here. */
    GPtrArray *groups;
    bool *in_level_1;   /* for each of the model's events: one of the four categories needs it */
    TdTrial *faults;    /* for each of them: why the plan does without it */
    GPtrArray *missing; /* ids of quantities that cannot be recorded */
} TdCorePlan;

typedef struct {
    const char *model; /* --model, or NULL for the host's CPU */
    int level;
    char *const *metrics; /* names of sets and quantities; NULL-terminated, or NULL */
    TdPlanMethod method;
    unsigned counters; /* programmable ones, where there are fewer than the model's; else 0 */
} TdPlanOptions;

typedef struct {
    TdPlanMethod method; /* never TD_PLAN_BEST */
    GArray *cores;       /* of TdCorePlan */
} TdPlan;

static inline bool td_is_contention(const TdQuantity *node) {
    return g_str_equal(node->id, "smt_contention");
}

/* A node of level 1 without which there is no breakdown. */
static inline bool td_is_category(const TdQuantity *node) {
    return node->level == 1 && !td_is_contention(node);
}

static inline TdCorePlan *td_plan_core(const TdPlan *plan, size_t index) {
    return &g_array_index(plan->cores, TdCorePlan, index);
}

static inline const TdModelEvent *td_core_cycles(const TdCorePlan *core) {
    return &core->model->events[core->model->cycles];
}

/* Borrows `host`. If that is this machine, every group has been tried on it. */
TdPlan *td_plan_new(const TdHost *host, const TdPlanOptions *options, GError **error);
void td_plan_free(TdPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdPlan, td_plan_free)

/* Whether it has any group that its host can count. */
bool td_plan_counts(const TdHost *host, const TdPlan *plan);

/* Appends the indices (size_t) of the quantities that a set's or a quantity's name stands for, and
 * tells whether there are any. */
bool td_append_named(const TdModel *model, const char *name, GArray *wanted);
