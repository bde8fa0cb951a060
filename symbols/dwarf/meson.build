symbols_sources += files(
  'debug_info.c',
  'lines.c',
  'package.c',
  'paths.c',
  'relocate.c',
  'scopes.c',
  'split.c',
)
