fuzzers += [
  {
    'name': 'report',
    'sources': files('fuzz_report.c'),
    'dependencies': [render_dep],
    'seeds': meson.current_source_dir() / 'seeds' / 'recordings',
  },
  {
    'name': 'filter',
    'sources': files('fuzz_filter.c'),
    'dependencies': [profile_dep],
    'seeds': meson.current_source_dir() / 'seeds' / 'filters',
  },
]
