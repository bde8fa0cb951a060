cli_sources = files('arguments.c', 'main.c')
subdir('models')
subdir('record')

tdreport = executable(
  'tdreport',
  cli_sources,
  dependencies: [render_dep, record_dep],
  install: true,
)
