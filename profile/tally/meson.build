profile_sources += files('ancestry.c', 'stream.c', 'subtrees.c', 'tally.c', 'words.c')
