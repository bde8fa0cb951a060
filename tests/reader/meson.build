executable('dump-records', 'dump.c', dependencies: [reader_dep, jansson])

foreach name, takes_perf_data : {'perf-data': 'true', 'stat-text': 'false'}
  fuzzers += [
    {
      'name': name,
      'sources': files('fuzz.c'),
      'dependencies': [
        reader_dep,
        declare_dependency(compile_args: '-DTAKES_PERF_DATA=' + takes_perf_data),
      ],
      'seeds': meson.current_source_dir() / 'seeds' / name,
    },
  ]
endforeach
