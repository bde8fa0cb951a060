profile_sources += files('ancestry.c', 'merge.c', 'stream.c', 'subtrees.c', 'tally.c')
