profile_sources += files(
  'accumulator.c',
  'counting.c',
  'filter.c',
  'load.c',
  'names.c',
  'queue.c',
  'ranges.c',
  'sampling.c',
  'sites.c',
  'tasks.c',
  'windows.c',
)
