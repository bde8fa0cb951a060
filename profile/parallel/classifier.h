/* From the roles of a sample's frames to its activity.
 *
 * Frames are taken from the outermost in, and each may overrule those before it, so work that a
 * runtime calls is useful. Runtimes seldom keep frame pointers, and many recordings have no stacks.
 * Where a sample does not show who made a system call, its thread's earlier samples decide. */
#pragma once

#include "profile/load/messages.h"
#include "profile/parallel/rules.h"
#include "reader/record.h"

/* For the stage that names, which gives it every message in order. */
typedef struct TdClassifier TdClassifier;
TdClassifier *td_classifier_new(void);
void td_classifier_free(TdClassifier *classifier);

void td_classify_callers(TdClassifier *classifier, const TdCallersMessage *callers);
TdActivity td_classify_window(TdClassifier *classifier, const TdWindowMessage *window);

/* For the thread that reads. Stacks are most of the cost of loading, so it picks the few samples
 * whose callers can matter: those in the kernel or a system library, of a parallel process. */
typedef struct TdCallerGate TdCallerGate;
TdCallerGate *td_caller_gate_new(const TdRules *rules);
void td_caller_gate_free(TdCallerGate *gate);

void td_caller_gate_observe(TdCallerGate *gate, const TdRecord *record);
bool td_callers_matter(TdCallerGate *gate, const TdRecord *sample, TdLocation leaf);
