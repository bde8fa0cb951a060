/* Reads our own model files, whose format docs/adding-a-cpu.md gives. */
#pragma once

#include "metrics/engine/source.h"

/* Adds the statements of `text`, after those of the file that all models share. Included files are
 * looked for in `folder`, unless that is NULL, and then among the built-in ones. */
bool td_model_read(TdModel *model, const char *file, const char *text, const char *folder,
                   GError **error);

/* Reads "0-3" or "0,1,2" as a bit for each counter. */
bool td_parse_counters(const char *text, uint32_t *counters);
