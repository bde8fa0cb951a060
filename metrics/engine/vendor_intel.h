/* The metrics files of Intel's perfmon. */
#pragma once

#include "metrics/engine/vendor_json.h"

bool td_intel_read(TdModel *model, const char *path, const json_t *root, const char *folder,
                   GError **error);
