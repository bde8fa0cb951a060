reader_sources = files(
  'block.c',
  'command_line.c',
  'counters.c',
  'decoder.c',
  'deferred.c',
  'describe.c',
  'event_names.c',
  'framer.c',
  'groups.c',
  'header.c',
  'input.c',
  'layout.c',
  'metadata.c',
  'perf_data.c',
  'pmus.c',
  'reader.c',
  'sample.c',
  'scanner.c',
  'sideband.c',
  'sorter.c',
  'stat_records.c',
  'survey.c',
  'tracing.c',
)
reader_needs = [base_dep, libzstd, dependency('libtraceevent', include_type: 'system')]

reader_dep = declare_dependency(
  link_with: static_library('reader', reader_sources, dependencies: reader_needs),
  dependencies: reader_needs,
)
