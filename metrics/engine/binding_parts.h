/* The inside of a binding, for the files that build one. */
#pragma once

#include "metrics/engine/binding.h"
#include "metrics/engine/grouping.h"

struct TdBinding {
    TdBindingInfo info;
    TdModel *model;
    size_t n_events;
    bool *dead, *owns, *weighs, *displaces;
    GArray *quantities; /* of TdQuantity */
    uint32_t *kept;     /* for each of the model's quantities: its index here, or TD_NONE */
    GPtrArray *caveats; /* of TdCaveat, for the forms in use */
    double *constants;  /* for each definition */
    bool *recorded;     /* for each of the model's events, in the nodes' scope */

    TdProgram *formulas;   /* from counts */
    uint32_t *values;      /* a step of it for each quantity */
    TdProgram *thresholds; /* from values */
    uint32_t *flags;       /* a step of it for each quantity, or TD_NONE */
    double *results;       /* room to run either program */
};

/* td_bind()'s arguments. */
typedef struct {
    const TdMachine *machine;
    const TdEvent *events;
    const TdEventState *states;
    size_t n_events;
    const TdModelChoice *choice;
    const uint32_t *owners; /* for each event: the number of its core PMU */
} TdRecorded;

/* For the events that `core` owns. Takes `model`. */
TdBinding *td_binding_new(const TdRecorded *recording, uint32_t core, TdModel *model);
void td_binding_free(TdBinding *binding);

/* Fills in the quantities and their programs. */
void td_binding_compile(TdBinding *binding, TdGrouping *grouping);

/* Adds the notices that the binding's model and events call for, and sets `incomplete`. `chosen`
 * tells that the user named the model. */
void td_binding_notify(TdBinding *binding, const TdMachine *machine, bool chosen,
                       GPtrArray *notices);
