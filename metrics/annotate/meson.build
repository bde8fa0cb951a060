metrics_sources += files('annotation.c', 'lines.c', 'listing.c', 'parts.c')
