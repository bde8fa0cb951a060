/* The few instructions and loops that hold much of a hot function's time. Findings come from them,
 * so a saved profile keeps them and needs no binary for that. */
#pragma once

#include "profile/code/addresses.h"

/* The `kind` of a spot that is not simply its instruction's. */
#define TD_SPOT_OPERAND "operand" /* arithmetic on memory */
#define TD_SPOT_SCALAR "scalar"   /* a loop of arithmetic that is not packed */
#define TD_SPOT_MOSTLY_SCALAR "mostly scalar"

/* The set of labels of the functions that may have spots. The caller clears it. */
TdIndex td_find_hot_functions(const TdProfile *profile);

/* Adds the tally of TD_SPOTS_SHAPE, given the addresses of those. A function's key holds all its
 * samples. Below it are its scalar loops, and below either its lines that wait, for each kind of
 * instruction. */
void td_find_spots(TdProfile *profile, TdAddresses *addresses, TdBodies *bodies);
