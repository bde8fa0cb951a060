profile_sources += files('tally.c')
