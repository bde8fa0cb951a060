unit_tests += [
  {'name': 'tally', 'sources': files('test_tally.c'), 'dependencies': [profile_dep]},
  {'name': 'counts', 'sources': files('test_counts.c'), 'dependencies': [metrics_dep]},
]
