/* Options that name nodes, which are known only once the recording is read. */
#pragma once

#include "render/options.h"

/* Fails, suggesting the nearest, if --sort or --weight names a node that the report lacks. */
bool td_check_node_names(const TdReport *report, const TdRenderOptions *options, GError **error);
