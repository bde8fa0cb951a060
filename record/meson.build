record_sources = []
record_needs = [metrics_dep]

record_dep = declare_dependency(
  link_with: static_library('record', record_sources, dependencies: record_needs),
  dependencies: record_needs,
)
