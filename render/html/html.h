/* One HTML file that works offline. docs/html.md describes it. */
#pragma once

#include "render/options.h"

enum {
    /* Each run's ranges of time add up to a megabyte to a comparison's page. */
    TD_MOST_RUNS_WITH_RANGES = 16
};

TdReportWriter td_write_html;
TdComparisonWriter td_write_comparison_html;
TdAnnotationWriter td_write_annotation_html;
