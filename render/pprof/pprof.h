/* pprof's gzipped protocol buffer (.pb.gz): call stacks with a sample type for each event. */
#pragma once

#include "render/options.h"

TdReportWriter td_write_pprof;
