profile_sources += files(
  'ancestry.c',
  'merge.c',
  'moves.c',
  'shelf.c',
  'stream.c',
  'subtrees.c',
  'tally.c',
)
