/* One HTML file that works offline. docs/outputs.md describes it. */
#pragma once

#include "render/options.h"

TdReportWriter td_write_html;
TdComparisonWriter td_write_comparison_html;
TdAnnotationWriter td_write_annotation_html;
