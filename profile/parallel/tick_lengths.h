/* How long a tick of each event that measures time lasts. A recording does not give the frequency
 * of its cycles, so that is measured from the times of samples.
 *
 * A window in which its thread slept seems slow. Those near the fastest are taken to be whole, and
 * the others are left out. */
#pragma once

#include "profile/load/messages.h"

typedef struct TdTickLengths TdTickLengths;

/* A clock that samples needs no frequency, and so is preferred to cycles. If there is one, it alone
 * is left flagged in `measures_time`. */
bool td_prefer_sampling_clock(const TdProfile *profile, bool *measures_time);

/* Borrows both. `measures_time` has a flag for each event. */
TdTickLengths *td_tick_lengths_new(const TdProfile *profile, const bool *measures_time);
void td_tick_lengths_free(TdTickLengths *lengths);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdTickLengths, td_tick_lengths_free)

/* Takes the windows that were kept, in order. */
void td_tick_lengths_add(TdTickLengths *lengths, const TdWindowMessage *window);

/* The nanoseconds that one count of `event` adds to a thread's time; 0 if it measures none. */
double td_tick_length(const TdTickLengths *lengths, size_t event, TdActivity activity);
