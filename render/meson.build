render_sources = []
render_needs = [metrics_dep]
subdir('common')
subdir('tables')
subdir('figures')
subdir('html')
subdir('pprof')

render_dep = declare_dependency(
  link_with: static_library('render', render_sources, dependencies: render_needs),
  dependencies: render_needs,
)
