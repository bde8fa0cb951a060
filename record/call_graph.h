/* Chooses how perf is to record call stacks, by the code that will run. */
#pragma once

#include "record/command.h"

/* A value for --call-graph, for the caller to free. Says in `notices` what it chose, and why. */
char *td_choose_call_graph(const TdCommandOptions *options, GPtrArray *notices);
