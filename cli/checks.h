/* What the command line adds to a report once the recording is read. */
#pragma once

#include "render/options.h"

/* Gives notices of missing events the command for the recording's CPU. */
void td_attach_record_command(TdReport *report, const TdMachine *machine, const char *model);

/* Fails, suggesting the nearest, if --sort or --weight names a node that the report lacks. */
bool td_check_node_names(const TdReport *report, const TdRenderOptions *options, GError **error);
