/* Orders that depend on a profile's content alone, and not on how it was read or merged. */
#pragma once

#include "profile/profile.h"

/* Pointers to the TdSources by name, with rank-2 before rank-10. The caller frees the array. */
GPtrArray *td_sorted_sources(const TdProfile *profile);

/* The numbers of the tally's labels, in the order of td_label_compare(). The caller frees the
 * array, which holds uint32_t. */
GArray *td_sorted_labels(const TdTally *tally, const TdLabels *labels);

/* All keys, depth first, with siblings by their labels' ranks. The caller frees it. */
uint32_t *td_sorted_keys(const TdTally *tally, const uint32_t *label_ranks);
