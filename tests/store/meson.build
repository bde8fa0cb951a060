unit_tests += [
  {
    'name': 'store',
    'sources': files('random_profile.c', 'test_store.c'),
    'dependencies': [profile_dep],
  },
  {'name': 'shapes', 'sources': files('test_shapes.c'), 'dependencies': [profile_dep]},
  {'name': 'compare-statistics', 'sources': files('test_statistics.c'), 'dependencies': [metrics_dep]},
]
fuzzers += [
  {
    'name': 'store',
    'sources': files('fuzz_store.c'),
    'dependencies': [render_dep],
    'seeds': meson.current_source_dir() / 'seeds',
  },
]
