zlib = dependency('zlib', include_type: 'system')

profile_sources += files(
  'container.c',
  'fields.c',
  'format_1.c',
  'load.c',
  'merge.c',
  'merge_events.c',
  'merge_labels.c',
  'merge_machines.c',
  'merge_timelines.c',
  'order.c',
  'save.c',
)
profile_needs += [libzstd, zlib]
