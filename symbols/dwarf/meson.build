symbols_sources += files(
  'debug_info.c',
  'relocate.c',
  'scopes.c',
)
