/* The steps of a merge. Each is commutative and associative, and so is each refusal. */
#pragma once

#include "profile/profile.h"

/* merge_machines.c */

bool td_machines_check(const TdMachine *a, const TdMachine *b, GError **error);
void td_machine_merge(TdMachine *into, const TdMachine *from);

/* Keeps whichever sorts first of those that are not NULL. */
void td_text_merge(char **into, const char *from);

/* merge_events.c */

/* The runs of both profiles, each once, in an order that depends on what they count alone. The
 * array holds TdEvents that borrow their strings. NULL if the runs cannot stand side by side. */
GArray *td_events_unite(const TdProfile *a, const TdProfile *b, GError **error);

/* For each of from's events, its index in `into`, which has all of its runs. The caller frees it.
 */
uint32_t *td_events_map(const TdProfile *into, const TdProfile *from);

/* For what may differ between recordings of one event, such as its period. */
void td_event_merge(TdEvent *into, const TdEvent *from);

/* merge_labels.c */

/* For each of from's labels, the number that it is given in `into`. The caller frees it. */
uint32_t *td_labels_merge(TdLabels *into, const TdProfile *from);

/* merge_timelines.c */

/* Gives `into` slices at least as long as from's. False for counts that perf stat took at different
 * intervals, and `into` then loses its slices. */
bool td_align_slices(TdProfile *into, const TdProfile *from);

/* Adds one of from's tallies that has slices. */
void td_merge_over_time(TdProfile *into, const TdProfile *from, const TdTally *tally,
                        const uint32_t *label_map, const uint32_t *series_map);
