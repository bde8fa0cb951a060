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

typedef struct {
    TdModel *model;
    const char *pmu;       /* NULL on a CPU with one kind of core */
    const TdCorePmu *live; /* NULL unless it is on this machine */
    GPtrArray *groups; /* arrays of TdModelEvent pointers, each with cycles, and its leader first */
    bool *leading;     /* for each of the model's events: one of the four categories needs it */
    GPtrArray *missing; /* ids of quantities that cannot be recorded */
} TdCorePlan;

/* Whether the machine really schedules `group`. */
typedef bool TdGroupTest(const TdCorePlan *core, const GPtrArray *group, const void *data);

typedef struct {
    const char *model; /* --model, or NULL for the host's CPU */
    int level;
    char *const *metrics; /* names of sets and quantities; NULL-terminated, or NULL */
    TdPlanMethod method;
    unsigned counters; /* programmable ones, where there are fewer than the model's; else 0 */
    TdGroupTest *test; /* or NULL */
    const void *test_data;
} TdPlanOptions;

typedef struct {
    TdPlanMethod method; /* never TD_PLAN_BEST */
    GArray *cores;       /* of TdCorePlan */
} TdPlan;

/* Borrows `host`. */
TdPlan *td_plan_new(const TdHost *host, const TdPlanOptions *options, GError **error);
void td_plan_free(TdPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdPlan, td_plan_free)
