/* Which PMU counted each event. Their type numbers change from boot to boot. */
#pragma once

#include "base/event.h"
#include "base/machine.h"
#include "reader/metadata/metadata.h"

/* Sets the `kind`, `pmu` and `config` of each event, whose group must be set. */
void td_find_pmus(const TdMetadata *metadata, const TdMachine *machine, TdEvent *events);

/* The PMU in a name such as cpu_atom/cycles/, or NULL. The caller frees it. */
char *td_pmu_in_name(const char *name);
