/* The `event` statement of a model file. */
#pragma once

#include "metrics/engine/source.h"

/* `words` follows the keyword: the event's name, its encoding and its options. */
TdDefinition *td_model_read_event(TdModel *model, const char *words, TdSourcePosition place,
                                  GError **error);

/* Reads "0-3" or "0,1,2" as a bit for each counter. */
bool td_parse_counters(const char *text, uint32_t *counters);
