metrics_sources = []
metrics_needs = [profile_dep]
subdir('models')
subdir('engine')
subdir('estimate')
subdir('compare')
metrics_sources += files('ranks.c')

metrics_dep = declare_dependency(
  link_with: static_library('metrics', metrics_sources, dependencies: metrics_needs),
  dependencies: metrics_needs,
)
