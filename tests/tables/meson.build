unit_tests += [
  {'name': 'names', 'sources': files('test_names.c'), 'dependencies': [render_dep]},
  {'name': 'numbers', 'sources': files('test_numbers.c'), 'dependencies': [render_dep]},
  {'name': 'wrap', 'sources': files('test_wrap.c'), 'dependencies': [render_dep]},
]
