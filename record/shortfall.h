/* What a plan lacks of what was asked for, and why. The caller frees each text. */
#pragma once

#include "record/plan.h"

typedef struct {
    char *name;
    TdTrial fault;
} TdFailedEvent;

/* Appends a TdFailedEvent, with a copy of its name, for each event that failed its trial. */
void td_append_faults(const TdCorePlan *core, GArray *failed);

/* An empty array of them, which frees their names. */
GArray *td_faults_new(void);

/* "a, b counted nothing; c could not be opened", or NULL if there are none. */
char *td_list_faults(const GArray *failed);

/* A notice for each kind of core that has no model, or whose report will lack something. */
void td_notice_shortfall(const TdPlan *plan, GPtrArray *notices);

/* Why no kind of core gives `level`, or anything of one of the `metrics`; NULL if all is met.
 * `level` may be 0, and `metrics` NULL. */
char *td_unmet_request(const TdPlan *plan, int level, char *const *metrics);

/* For a plan that td_plan_counts() denies. */
char *td_why_no_counters(const TdHost *host, const TdPlan *plan);
