/* A row's time: the counts of cycles, or of the event that stands in for them, scaled to the
 * whole run. */
#pragma once

#include "metrics/engine/binding.h"
#include "profile/profile.h"

/* For each event, what one count adds to the time, for the caller to free. It is over 1 where the
 * core's groups were off the counters for part of the run, as when another tool shares them, and
 * under 1 where several counted the same cycles. The times are those of `source`, or of the whole
 * profile if that is NULL. */
double *td_event_weights(const TdProfile *profile, const TdBindingInfo *info,
                         const TdSource *source);

/* False if nothing shows whether several groups counted the same cycles. Weights then give shares
 * but no amounts, since they may be too high by the number of groups. */
bool td_overlap_is_known(const TdProfile *profile, const TdBindingInfo *info);

/* Whether the weight is time, and not a count of page faults or the like. */
bool td_weighs_time(const TdBindingInfo *info);

uint64_t td_weigh(const double *weights, const uint64_t *counts, size_t n_events);

/* False if the weights were scaled up, so that the samples hold only a part of the time. */
bool td_covers_run(const TdProfile *profile, const TdBindingInfo *info);

/* As TdLoadOptions' `find_time_events`. */
bool *td_find_time_events(const TdProfile *profile);
