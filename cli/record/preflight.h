/* What would stop a recording, found before the program is run. */
#pragma once

#include "cli/record/wishes.h"

/* Fails with the cause and the exact remedy. */
bool td_check_can_record(const TdWishes *wishes, const TdHost *host, GError **error);
