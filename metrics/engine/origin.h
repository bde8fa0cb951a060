/* Where the formulas of a binding come from. */
#pragma once

#include "metrics/engine/binding.h"
#include "metrics/engine/reference.h"

typedef struct {
    const char *name;
    double value;
} TdConstant;

typedef struct {
    bool from_file;       /* a user's or a vendor's, and not built in */
    const char *page;     /* in docs/formulas, without its extension; or NULL */
    const char *citation; /* or NULL */
    bool citation_is_built_in;
    GPtrArray *references; /* of TdReference, for the citation */
} TdFormulaOrigin;

/* All but the array belongs to the binding. */
TdFormulaOrigin td_binding_origin(const TdBinding *binding);
void td_origin_deinit(TdFormulaOrigin *origin);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TdFormulaOrigin, td_origin_deinit)

/* The TdConstants that its formulas name, with their values here. The caller frees the array. */
GArray *td_binding_constants(const TdBinding *binding);
