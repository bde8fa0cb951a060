/* Joins the recorder to reports, which know nothing of it. */
#pragma once

#include "metrics/report.h"

/* Gives notices of missing events their remedy, with the command for the recording's CPU. `model`
 * is --model, or NULL. */
void td_add_remedies(TdReport *report, const TdMachine *machine, const char *model);
