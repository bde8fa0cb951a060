profile_sources += files('stream.c', 'subtrees.c', 'tally.c', 'words.c')
