profile_sources += files(
  'contention.c',
  'instructions.c',
  'labels.c',
  'naming.c',
  'reading.c',
  'shapes.c',
  'summing.c',
)
