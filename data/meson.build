install_man(
  configure_file(
    input: 'tdreport.1.in',
    output: 'tdreport.1',
    configuration: {'VERSION': meson.project_version()},
  ),
)
install_data(
  'tdreport.bash',
  rename: 'tdreport',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions',
)
