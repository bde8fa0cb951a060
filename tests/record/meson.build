unit_tests += [{'name': 'plans', 'sources': files('test_counters.c'), 'dependencies': [record_dep]}]
fuzzers += [
  {
    'name': 'script',
    'sources': files('fuzz_script.c'),
    'dependencies': [record_dep],
    'seeds': meson.current_source_dir() / 'seeds' / 'scripts',
  },
]
