render_sources += files('json_comparison.c', 'json_report.c')
