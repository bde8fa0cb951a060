/* What `explain` and the formula pages both say about a model. */
#pragma once

#include "metrics/engine/source.h"

/* The definitions of `kind` that the formulas of `n` quantities from `first` rest on, in the order
 * of their definition. With `deep`, the search goes on through the nodes and metrics that they
 * name. The caller frees the array. */
GPtrArray *td_ingredients(const TdModel *model, size_t first, size_t n, TdDefines kind, bool deep);

/* "percent of slots", "ratio, estimated". The caller frees it. */
char *td_unit_and_marks(const TdQuantity *quantity);

/* An event as perf takes it: "r10e (event=0x0e,umask=0x01)". The caller frees it. */
char *td_event_code(const TdModel *model, const TdModelEvent *event);

/* The ids, with commas between them. The caller frees it. */
char *td_set_members(const TdModel *model, const TdMetricSet *set);

/* How far its tree was checked, and which nodes are our own. The caller frees it. */
char *td_model_validation(const TdModel *model);

/* A constant's value, meaning and source. The caller frees it. */
char *td_constant_words(const TdDefinition *constant);

/* Every built-in model, by name, in an array that frees them. */
GPtrArray *td_load_built_in_models(GError **error);
