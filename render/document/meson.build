render_sources += files(
  'columns.c',
  'comparison_document.c',
  'comparison_tables.c',
  'document.c',
  'hotspot_tables.c',
  'layout.c',
  'report_document.c',
  'summary_tables.c',
  'table.c',
)
