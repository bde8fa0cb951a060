/* The parts of a report's JSON that comparisons repeat. */
#pragma once

#include "render/common/json_writer.h"
#include "render/options.h"

/* The members of a report, in an object that the caller has opened. */
void td_json_report(TdJson *json, const TdReport *report, const TdRenderOptions *options);

void td_json_notices(TdJson *json, const GPtrArray *notices);

/* The members value, low, high and flagged. */
void td_json_value(TdJson *json, const TdValue *value, TdUnit unit);
