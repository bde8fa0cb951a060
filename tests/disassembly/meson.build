executable('dump-code', 'dump.c', dependencies: disassembly_dep)

unit_tests += [{'name': 'memo', 'sources': files('test_memo.c'), 'dependencies': [disassembly_dep]}]
fuzzers += [
  {
    'name': 'code',
    'sources': files('fuzz_code.c'),
    'dependencies': [disassembly_dep],
    'seeds': meson.current_source_dir() / 'seeds',
  },
]
