symbols_sources = []
symbols_needs = [base_dep]

symbols_dep = declare_dependency(
  link_with: static_library('symbols', symbols_sources, dependencies: symbols_needs),
  dependencies: symbols_needs,
)
