/* Records the kernels here as `tdreport record` would, and counts them with perf stat. */
#pragma once

#include "check/evidence.h"
#include "check/runs.h"

/* Fails only if there is no such model. What goes wrong on the machine is evidence. */
TdEvidence *td_gather_evidence(const TdHost *host, const TdCheckOptions *options, GError **error);
