/* The first thread's sums for each row are the row's, less the other threads'. So its windows need
 * not be added twice, and a serial program or an MPI rank pays nothing for balances. */
#pragma once

#include "profile/profile.h"

/* Whether a tally of this shape leaves the first thread out while the recording is read. */
bool td_defers_first_thread(const TdProfile *profile, TdShape shape);

/* Adds the sums of the thread with that label, or of none for TD_NONE, to all such tallies. */
void td_add_first_thread(TdProfile *profile, uint32_t thread);
