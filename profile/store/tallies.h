/* A tally in a saved profile. One section has its labels, keys and plain counts. The estimator's
 * sums have another, without which the counts still open: a later estimator is free to keep others.
 */
#pragma once

#include "profile/profile.h"
#include "profile/store/records.h"

/* The bytes depend on the tally's content alone. `estimates` stays empty if it has none. */
void td_tally_save(const TdTally *tally, const TdLabels *labels, TdTexts *texts, GString *counts,
                   GString *estimates);

/* Fills an empty tally. Faults go to the section that has them. */
void td_tally_load(TdTally *tally, TdLabels *labels, const TdTexts *texts, TdFields *counts,
                   TdFields *estimates);

/* For any format: makes the next key, or gives a fault to `section` if it cannot stand there. */
void td_load_key(TdTally *tally, const TdLabels *labels, uint64_t distance_to_parent,
                 uint32_t label, TdFields *section);

/* Given the section of its dimensions, which may lack the charged twin. */
bool td_section_has_tally(TdFields *counts, const TdTexts *texts, TdShape shape);
