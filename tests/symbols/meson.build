foreach name : ['data_map', 'expressions', 'names', 'spaces']
  unit_tests += [
    {'name': 'symbols-' + name, 'sources': files('test_@0@.c'.format(name)), 'dependencies': [symbols_dep]},
  ]
endforeach

foreach name : ['elf', 'expression', 'jit-dump', 'jit-map', 'kallsyms', 'names']
  fuzzers += [
    {
      'name': name,
      'sources': files('fuzz_@0@.c'.format(name.underscorify())),
      'dependencies': [symbols_dep],
      'seeds': meson.current_source_dir() / 'seeds' / name,
    },
  ]
endforeach
