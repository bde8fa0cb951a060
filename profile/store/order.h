/* Orders that depend on a profile's content alone, and not on how it was read or merged. */
#pragma once

#include "profile/profile.h"

/* Pointers to the TdSources by name, with rank-2 before rank-10. The caller frees the array. */
GPtrArray *td_sorted_sources(const TdProfile *profile);

/* The numbers of the labels that the profile refers to, in the order of td_label_compare(). The
 * caller frees the array, which holds uint32_t. */
GArray *td_sorted_labels(const TdProfile *profile);

/* A copy of one of the profile's tallies with the labels that `label_map` gives, whose keys are
 * numbered depth first, siblings by label. */
TdTally *td_sorted_tally(const TdProfile *profile, const TdTally *tally, const uint32_t *label_map);
