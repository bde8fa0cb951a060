/* Whether groups that each count cycles took turns on the counters or ran at once, as the times of
 * their samples show. Most recordings have no running times, which would say so. */
#pragma once

#include "profile/load/messages.h"
#include "reader/record.h"

typedef struct TdOverlap TdOverlap;

/* Borrows `profile`. `measures_time` has a flag for each event. NULL if no two of those can have
 * counted the same time. */
TdOverlap *td_overlap_new(const TdProfile *profile, const bool *measures_time);

/* Takes every window in order, whatever the filters, with the sample that closed it. */
void td_overlap_add(TdOverlap *overlap, const TdRecord *sample, const TdWindowMessage *window);

/* Writes the source's `overlaps`, and frees `overlap`. */
void td_overlap_finish(TdOverlap *overlap, TdSource *source);
