/* Arm's telemetry specifications: events, metrics and a decision tree in one file. */
#pragma once

#include "metrics/engine/vendor_json.h"

bool td_arm_read(TdModel *model, const char *path, const json_t *root, GError **error);
