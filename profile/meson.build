profile_sources = files('gaps.c', 'labels.c', 'profile.c', 'timeline.c')
profile_needs = [reader_dep, symbols_dep]
subdir('tally')
subdir('load')
subdir('store')

profile_dep = declare_dependency(
  link_with: static_library('profile', profile_sources, dependencies: profile_needs),
  dependencies: profile_needs,
)
