metrics_sources += files(
  'correction.c',
  'counts.c',
  'estimate.c',
  'evidence.c',
  'habits.c',
  'hazards.c',
  'line.c',
  'pattern.c',
  'turns.c',
  'unmix.c',
)
