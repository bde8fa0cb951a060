render_sources = []
render_needs = [metrics_dep]
subdir('common')
subdir('document')
subdir('tables')
subdir('figures')
subdir('html')
subdir('pprof')

render_dep = declare_dependency(
  link_with: static_library('render', render_sources, dependencies: render_needs),
  dependencies: render_needs,
  # No part of an ordinary build: it tells the leak checker what is not a leak.
  sources: 'address' in get_option('b_sanitize') ? files('../tests/figures/fontconfig_leaks.c') : [],
)
