/* What the kernel's functions, whose names tell a programmer little, are doing for the program. */
#pragma once

#include "metrics/findings.h"

void td_add_page_finding(const TdCore *core, TdFindings *findings);
