/* What would stop a recording, found before the program is run. */
#pragma once

#include "cli/record/options.h"

/* Where it cannot, prints the cause and the exact remedy. */
bool td_can_record(const TdRecordOptions *options, const TdHost *host);
