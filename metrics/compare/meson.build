metrics_sources += files(
  'binaries.c',
  'changes.c',
  'compare.c',
  'frame_changes.c',
  'frames.c',
  'likeness.c',
  'matcher.c',
  'pairing.c',
  'repeats.c',
  'significance.c',
  'statistics.c',
  'summary.c',
)
