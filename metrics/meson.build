metrics_sources = files(
  'broken_stacks.c',
  'call_tree.c',
  'callers.c',
  'code_notices.c',
  'core.c',
  'counted.c',
  'findings.c',
  'findings_in_calls.c',
  'findings_in_kernel.c',
  'groups.c',
  'inputs.c',
  'lanes.c',
  'loss.c',
  'mix.c',
  'rank_names.c',
  'ranks.c',
  'recording_notices.c',
  'report.c',
  'row_names.c',
  'row_notices.c',
  'runtimes.c',
  'rows.c',
  'setup.c',
  'source_texts.c',
  'spot_findings.c',
  'time_ranges.c',
  'verdict.c',
  'weights.c',
)
metrics_needs = [profile_dep]
subdir('models')
subdir('engine')
subdir('estimate')
subdir('parallel')
subdir('compare')
subdir('annotate')
subdir('memory')

metrics_dep = declare_dependency(
  link_with: static_library('metrics', metrics_sources, dependencies: metrics_needs),
  dependencies: metrics_needs,
)
