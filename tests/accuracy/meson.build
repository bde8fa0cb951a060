unit_tests += [
  {'name': 'tally', 'sources': files('test_tally.c'), 'dependencies': [profile_dep]},
]
