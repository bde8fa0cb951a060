metrics_sources += files(
  'binaries.c',
  'changes.c',
  'compare.c',
  'frames.c',
  'matcher.c',
  'pairing.c',
  'repeats.c',
  'statistics.c',
  'summary.c',
)
