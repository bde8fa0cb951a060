profile_sources += files(
  'accumulator.c',
  'counting.c',
  'filter.c',
  'load.c',
  'names.c',
  'places.c',
  'queue.c',
  'ranges.c',
  'sampling.c',
  'stacks.c',
  'tasks.c',
  'windows.c',
)
