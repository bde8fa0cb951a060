/* The outputs that are text. docs/outputs.md describes each. */
#pragma once

#include "render/options.h"

TdReportWriter td_write_text, td_write_json, td_write_csv, td_write_markdown, td_write_latex,
    td_write_folded;

TdComparisonWriter td_write_comparison_text, td_write_comparison_json, td_write_comparison_csv,
    td_write_comparison_markdown, td_write_comparison_latex, td_write_comparison_folded;

TdAnnotationWriter td_write_annotation_text, td_write_annotation_json, td_write_annotation_markdown,
    td_write_annotation_latex;
