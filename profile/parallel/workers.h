/* Decides which of a recording's threads are its workers, and sums their time.
 *
 * A worker is one thread at a time: threads that never live together, as when each step
 * starts new ones, are one worker. docs/parallel.md lists the rules. */
#pragma once

#include "profile/load/tasks.h"
#include "profile/parallel/rules.h"
#include "profile/parallel/tick_lengths.h"

/* Gives a profile whose tasks have their names its source's times, its workers and its balances,
 * in exchange for the tallies of td_threads_shape(). A program that only launched the workers
 * takes their name. */
void td_find_workers(TdProfile *profile, const TdTasks *tasks, const TdRules *rules,
                     const TdTickLengths *lengths);
