profile_sources += files('prefetch.c', 'stream.c', 'subtrees.c', 'tally.c', 'words.c')
