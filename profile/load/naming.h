/* The stage that names: locations become places, and the numbers of tasks and CPUs labels. */
#pragma once

#include "profile/load/load.h"
#include "profile/load/queue.h"

typedef struct TdNaming TdNaming;

/* Borrows its arguments, and names what the profile's tallies need. The profile's labels and
 * unnamed binaries are this stage's alone while messages pass. It owns the places that it gives
 * out. */
TdNaming *td_naming_new(TdProfile *profile, const TdLoadOptions *options, const TdFilter *filter);
void td_naming_free(TdNaming *naming);

TdMessageHandler td_naming_handle;
