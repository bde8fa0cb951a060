metrics_sources += files('estimate.c')
