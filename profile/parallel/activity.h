/* What a thread is doing at a sample: the program's work, or one of the kinds of waiting. A
 * runtime's own overhead counts as waiting. */
#pragma once

#include "profile/labels.h"

typedef enum {
    TD_USEFUL,
    TD_IN_OPENMP,
    TD_IN_MPI,
    TD_IN_LOCKS, /* and in pools of threads other than OpenMP's */
    TD_N_ACTIVITIES,
} TdActivity;

/* In JSON and in saved profiles, so they never change. */
static inline const char *td_activity_name(TdActivity activity) {
    return (const char *const[]){"useful", "openmp", "mpi", "locks"}[activity];
}

/* Useful for any label but that of a wait. */
static inline TdActivity td_label_activity(const TdLabel *label) {
    TdActivity activity = TD_N_ACTIVITIES - 1;
    while (activity != TD_USEFUL && g_strcmp0(label->kind, td_activity_name(activity)) != 0)
        activity--;
    return activity;
}
