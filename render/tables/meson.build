render_sources += files(
  'columns.c',
  'comparison_document.c',
  'document.c',
  'hotspot_tables.c',
  'json_comparison.c',
  'json_report.c',
  'layout.c',
  'report_document.c',
  'summary_tables.c',
  'table.c',
  'text.c',
)
