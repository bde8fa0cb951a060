reader_sources = []
reader_needs = [base_dep, libzstd]

reader_dep = declare_dependency(
  link_with: static_library('reader', reader_sources, dependencies: reader_needs),
  dependencies: reader_needs,
)
