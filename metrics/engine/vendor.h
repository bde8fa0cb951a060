/* Reads the metrics files that Intel and Arm publish, as they are. */
#pragma once

#include "metrics/engine/source.h"

/* Intel's event file is looked for from `folder`. If that is NULL, the text itself must list the
 * events. */
bool td_vendor_read(TdModel *model, const char *path, const char *text, const char *folder,
                    GError **error);
