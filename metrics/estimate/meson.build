metrics_sources += files('calibration.c', 'counts.c', 'estimate.c', 'margins.c', 'mixing.c', 'resonance.c')
