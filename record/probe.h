/* Asks tdreport-probe whether groups really get scheduled. It is a program of its own because it
 * links libperf, which is GPL-2.0-only. */
#pragma once

#include "record/plan.h"

/* The probe beside this program, for the caller to free; NULL if the build has none. */
char *td_probe_path(void);

/* `data` is the probe's path. */
TdGroupTest td_probe_group;
