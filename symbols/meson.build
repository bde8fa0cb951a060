symbols_sources = files(
  'binary.c',
  'clones.c',
  'data/map.c',
  'data/variables.c',
  'demangle.c',
  'evidence/clocks.c',
  'evidence/files.c',
  'evidence/outcome.c',
  'evidence/process.c',
  'file_kinds.c',
  'image.c',
  'image/debug_files.c',
  'image/function_map.c',
  'image/regions.c',
  'jit/claims.c',
  'jit/dump.c',
  'jit/map.c',
  'jit/names.c',
  'jit/replay.c',
  'jit/search.c',
  'kernel/kallsyms.c',
  'kernel/kernel.c',
  'made_names.c',
  'ranges.c',
  'search.c',
  'space.c',
  'symbols.c',
  'table.c',
  'unwind/expression.c',
  'unwind/rule.c',
  'unwind/unwinder.c',
)
symbols_needs = [
  base_dep,
  libzstd,
  dependency('libdw', version: '>= 0.175', include_type: 'system'),
  dependency('libelf', include_type: 'system'),
  dependency('liblzma', include_type: 'system'),
  zlib,
  cc.find_library('iberty'),
]
subdir('dwarf')
subdir('elf')

symbols_dep = declare_dependency(
  link_with: static_library('symbols', symbols_sources, dependencies: symbols_needs),
  dependencies: symbols_needs,
)
