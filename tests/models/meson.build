executable('bind-counts', 'bind_counts.c', dependencies: metrics_dep)

unit_tests += [{'name': 'formula', 'sources': files('test_formula.c'), 'dependencies': [metrics_dep]}]

foreach name, source : {
  'formula': 'fuzz_formula.c',
  'model-file': 'fuzz_model.c',
  'vendor-json': 'fuzz_model.c',
  'event-names': 'fuzz_event_names.c',
}
  fuzzers += [
    {
      'name': name,
      'sources': files(source),
      'dependencies': [metrics_dep],
      'seeds': meson.current_source_dir() / 'seeds' / name,
    },
  ]
endforeach
