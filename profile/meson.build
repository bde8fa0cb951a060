profile_sources = files(
  'dimensions.c',
  'filters.c',
  'gaps.c',
  'input.c',
  'key_paths.c',
  'labels.c',
  'narrow.c',
  'parts.c',
  'profile.c',
  'ranges.c',
  'slices.c',
  'source_files.c',
  'view.c',
)
profile_needs = [disassembly_dep, reader_dep, symbols_dep]
subdir('tally')
subdir('code')
subdir('load')
subdir('parallel')
subdir('memory')
subdir('store')

profile_dep = declare_dependency(
  link_with: static_library('profile', profile_sources, dependencies: profile_needs),
  dependencies: profile_needs,
)
