/* From the files on the command line to profiles. */
#pragma once

#include "cli/request.h"

/* A recording, counting input or saved profile. */
TdProfile *td_load_input(const TdRequest *request, const char *path, GError **error);

/* All the request's inputs as one. */
TdProfile *td_merge_inputs(const TdRequest *request, GError **error);
